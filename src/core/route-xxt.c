/* Products with the n x n matrix X D^2 X'. Without scaling one matrix serves every
 * fold; with it, each fold builds its own. A kernel matrix is used as it is. */
#include <math.h>

#include "gram.h"
#include "products.h"
#include "route.h"
#include "threads.h"

typedef struct {
  block gram; /* the first; those of further folds follow it */
  double *values;
  size_t room;    /* matrices */
  bool is_shared; /* by every fold, and ready */
} xxt_state;

static double xxt_cost(const shape *size) {
  if (size->p < size->n) {
    return INFINITY;
  }
  const double builds = size->scaled ? size->splits : 1;
  const double cells = size->n * size->n;
  const double build =
      (0.85 * size->n + 12 + 2 * size->slow_read) * size->n * size->p + 110 * cells;
  shape each = *size; /* what one matrix serves */
  each.splits /= builds;
  each.batches = ceil(size->batches / builds);
  const double start = size->q > 1 ? batches_cost(&each, cells, size->q) : 0;
  return builds * (build + size->ncomp * batches_cost(&each, cells, 1) + start);
}

/* Variants of y share their fold's matrix in one product, so they take one fold at a time. */
static size_t matrices_held(const source *from, size_t folds) {
  const dataset *data = from->data;
  const size_t budget = larger(LEAST_BUDGET, data->n * data->p / 8);
  const bool takes_many = from->x.scale != SCALE_NONE && data->variants == 1;
  return takes_many ? larger(1, smaller(folds, budget / (data->n * padded(data->n)))) : 1;
}

static void xxt_open(route *way, const split *splits, size_t count, size_t folds, size_t problems) {
  (void)splits;
  (void)count;
  (void)problems;
  const dataset *data = way->from->data;
  xxt_state *state = new_array(way->from->ctx, 1, sizeof(xxt_state));
  *state = (xxt_state){dense_block(data->x, data->n, data->n), NULL, 1, data->x_is_kernel};
  if (!data->x_is_kernel) {
    state->room = matrices_held(way->from, folds);
    state->values = new_doubles(way->from->ctx, state->room * padded(data->n) * data->n);
    state->gram = (block){state->values, NULL, data->n, data->n, padded(data->n)};
  }
  way->state = state;
}

static size_t xxt_load(route *way, const fold *folds, size_t count) {
  xxt_state *state = way->state;
  const column_set *x = &way->from->x;
  const size_t taken = smaller(count, state->room);
  for (size_t f = 0; f < taken && !state->is_shared; f++) {
    state->is_shared = x->scale == SCALE_NONE;
    row_gram(way->from->ctx, x->view, state->is_shared ? x->factor : folds[f].x_factor,
             state->values + f * state->gram.cols * state->gram.stride, state->gram.stride);
  }
  return state->is_shared ? count : taken;
}

typedef struct {
  const route *way;
  const batch *work;
  size_t width;
  const double *in;
  double *out;
} own_job;

static void apply_own(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const own_job *job = data;
  const xxt_state *state = job->way->state;
  const size_t cells = job->width * job->work->stride;
  for (size_t k = first; k < last; k++) {
    block gram = state->gram;
    gram.data += (size_t)(job->work->problems[k].fold - job->way->folds) * gram.cols * gram.stride;
    clear(job->out + k * cells, cells);
    job->way->from->ctx->kernels->combine(
        gram, vectors(job->in + k * cells, job->width, job->work->stride), job->out + k * cells,
        job->work->stride);
  }
}

static void xxt_apply(route *way, const batch *work, size_t width, const double *in, double *out) {
  const xxt_state *state = way->state;
  if (state->room == 1) {
    multiply_symmetric(way->from->ctx, state->gram, vectors(in, work->count * width, work->stride),
                       out, work->stride);
    return;
  }
  own_job job = {way, work, width, in, out};
  const double cost = 2 * cells_of(state->gram) * (double)(work->count * (width + 4));
  run_parallel(way->from->ctx, work->count, cost, apply_own, &job);
}

const route_kind xxt_route = {
    .name = "xxt",
    .sample_space = true,
    .squares_condition = true,
    .needs_weights = true,
    .cost = xxt_cost,
    .open = xxt_open,
    .load = xxt_load,
    .apply = xxt_apply,
};
