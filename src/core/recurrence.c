/* Takes a batch's problems through their steps on all threads, with a product of the data
 * between them. */
#include "recurrence.h"

#include "principal.h"
#include "step.h"
#include "threads.h"

/* Sample space updates the product of F along with F. Once F has shrunk this much,
 * rounding in the old product would show, and it is taken afresh. */
static const double stale_share = 1e-2;

typedef void action(const step *at);

typedef struct {
  const route *way;
  const batch *work;
  action *const *actions; /* ends with NULL */
} step_job;

static void step_range(void *data, size_t first, size_t last, size_t thread) {
  const step_job *job = data;
  const batch *work = job->work;
  const source *from = job->way->from;
  const size_t q = from->data->q;
  for (size_t k = first; k < last; k++) {
    const step at = {job->way,
                     from,
                     from->ctx->kernels,
                     &work->problems[k],
                     job->way->kind->sample_space,
                     work->size,
                     work->stride,
                     q,
                     work->cross + k * q * work->stride,
                     work->cross_image + k * q * work->stride,
                     work->in + k * work->stride,
                     work->out + k * work->stride,
                     work->scratch + thread * work->scratch_cells,
                     thread};
    for (action *const *act = job->actions; *act && at.task->state == RUNNING; act++) {
      (*act)(&at);
    }
  }
}

/* Takes each running problem through the actions, for as long as it runs. */
static void for_running(const route *way, const batch *work, action *const *actions) {
  const double q = (double)way->from->data->q;
  const double vectors_read = 40 + 2 * (double)way->from->opts->ncomp + q * (q + 8);
  const double rounds = actions[0] == finish_singly ? (double)way->from->opts->ncomp : 1;
  step_job job = {way, work, actions};
  run_parallel(way->from->ctx, work->count,
               4 * rounds * (double)work->count * (double)(work->size + 16) * vectors_read,
               step_range, &job);
}

/* How many problems run, and whether the product of any one's residual is stale. */
static size_t survey(const batch *work, bool *stale) {
  size_t running = 0;
  for (size_t k = 0; k < work->count; k++) {
    const problem *task = &work->problems[k];
    if (task->state == RUNNING) {
      running++;
      *stale = *stale || task->count == 0 || task->residual_size < stale_share * task->fresh_size;
    }
  }
  return running;
}

static void extract_principal(route *way, const batch *work) {
  const void *mark = way->from->ctx->mark();
  find_principal_directions(way, work);
  for (bool stale = false; survey(work, &stale) > 0;) {
    for_running(way, work, (action *const[]){offer_seed, NULL});
    way->kind->apply(way, work, 1, work->in, work->out);
    for_running(way, work, (action *const[]){take_seed, accept_component, NULL});
    checkpoint(way->from->ctx);
  }
  way->from->ctx->release(mark);
}

void extract_components(route *way, batch *work) {
  const size_t q = way->from->data->q;
  bool stale = false;
  if (survey(work, &stale) == 0) {
    return;
  }
  if (!work->is_resumed) {
    if (!way->kind->sample_space) {
      way->kind->cross(way, work);
    }
    for_running(way, work, (action *const[]){start_problem, NULL});
  }
  if (way->from->opts->method == METHOD_PCR) {
    extract_principal(way, work);
    return;
  }
  if (!multiplies_scores(way)) {
    for_running(way, work, (action *const[]){before_refresh, NULL});
    while (survey(work, &stale) > 0) {
      way->kind->apply(way, work, q, work->cross, work->cross_image);
      for_running(way, work,
                  (action *const[]){after_refresh, propose_component, accept_component,
                                    before_refresh, NULL});
      checkpoint(way->from->ctx);
    }
    return;
  }
  if (way->goes_singly) {
    for_running(way, work, (action *const[]){finish_singly, NULL});
  }
  for (; survey(work, &stale) > 0; stale = false) {
    if (way->kind->sample_space && stale) {
      for_running(way, work, (action *const[]){before_refresh, NULL});
      way->kind->apply(way, work, q, work->cross, work->cross_image);
      for_running(way, work, (action *const[]){after_refresh, NULL});
    }
    for_running(way, work, (action *const[]){propose_component, NULL});
    way->kind->apply(way, work, 1, work->in, work->out);
    for_running(way, work, (action *const[]){accept_component, NULL});
    checkpoint(way->from->ctx);
  }
}
