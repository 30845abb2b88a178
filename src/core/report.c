#include "report.h"

#include <math.h>

#include "products.h"
#include "sweep.h"
#include "threads.h"

typedef struct {
  const source *from;
  const batch *work;
  const results *out;
  bool sample_space;
  const deflation_extras *extras;
} report;

static size_t place_of(const report *job, const problem *task) {
  return task->fold->split->index + task->variant * job->out->splits;
}

static double *loadings_of(const report *job, const problem *task) {
  return job->out->loadings + place_of(job, task) * job->from->data->q * job->from->opts->ncomp;
}

static double *test_scores_of(const report *job, const problem *task) {
  return job->out->scores + task->fold->split->first_test +
         task->variant * job->from->opts->ncomp * job->out->tested;
}

static void report_response(const report *job, const problem *task) {
  const size_t q = job->from->data->q;
  double *loadings = loadings_of(job, task);
  clear(loadings, q * job->from->opts->ncomp);
  job->out->extracted[place_of(job, task)] = (int)task->count;
  for (size_t k = 0; k < q; k++) {
    const size_t column = task->variant * q + k;
    const double factor = task->fold->y_factor[column];
    job->out->means[place_of(job, task) * q + k] =
        mean_of(&job->from->y, task->fold->y_offset, column);
    for (size_t h = 0; h < task->count; h++) {
      loadings[k + h * q] = factor > 0 ? task->loadings[k + h * q] / factor : 0;
    }
  }
}

static void pick_test_scores(const report *job, const problem *task, const double *scores,
                             size_t stride) {
  const row_list test = task->fold->split->test;
  double *to = test_scores_of(job, task);
  for (size_t h = 0; h < task->count; h++) {
    for (size_t k = 0; k < test.count; k++) {
      to[k + h * job->out->tested] = scores[row_at(test, k) + h * stride];
    }
  }
}

/* Variable space: from here on the basis multiplies x's view. */
static void fold_factors_into_basis(const report *job, const problem *task) {
  for (size_t h = 0; h < task->count; h++) {
    double *rotation = task->basis + h * job->work->stride;
    job->from->ctx->kernels->product(job->work->size, 1, task->fold->x_factor, rotation, rotation);
  }
}

/* Sets `count` rows of each component's scores to the part that centring gives. */
static void start_scores(const report *job, const problem *task, size_t count, double *scores,
                         size_t stride) {
  for (size_t h = 0; h < task->count; h++) {
    const double mean = job->from->ctx->kernels->dot(job->work->size, task->fold->x_offset,
                                                     task->basis + h * job->work->stride);
    for (size_t i = 0; i < count; i++) {
      scores[i + h * stride] = -mean;
    }
  }
}

typedef struct {
  const report *job;
  size_t *first_problem; /* of each list, and one more for the end */
} score_sweep;

static void score_rows(const context *ctx, void *data, size_t lane, size_t list, size_t first,
                       block rows) {
  (void)lane;
  const score_sweep *state = data;
  const report *job = state->job;
  for (size_t k = state->first_problem[list]; k < state->first_problem[list + 1]; k++) {
    const problem *task = &job->work->problems[k];
    if (task->count > 0) {
      add_cross(ctx, rows, vectors(task->basis, task->count, job->work->stride),
                test_scores_of(job, task) + first, job->out->tested);
    }
  }
}

static void compute_test_scores(const report *job) {
  const context *ctx = job->from->ctx;
  const batch *work = job->work;
  row_list *lists = new_array(ctx, work->count, sizeof(row_list));
  score_sweep state = {job, new_array(ctx, work->count + 1, sizeof(size_t))};
  size_t count = 0;
  for (size_t k = 0; k < work->count; k++) {
    const problem *task = &work->problems[k];
    if (k == 0 || task->fold != work->problems[k - 1].fold) {
      state.first_problem[count] = k;
      lists[count++] = task->fold->split->test;
    }
  }
  state.first_problem[count] = work->count;
  const row_source rows = {job->from->x.view, dense_block(NULL, 0, 0), NULL, NULL};
  sweep_rows(ctx, rows, lists, count, sweep_lanes(ctx, rows.x, lists, count, 0), score_rows,
             &state);
}

static void report_coefficients(const report *job) {
  const bool sample_space = job->sample_space;
  const context *ctx = job->from->ctx;
  const batch *work = job->work;
  const size_t p = job->from->data->p;
  const size_t q = job->from->data->q;
  for (size_t k = 0; k < work->count; k++) {
    const problem *task = &work->problems[k];
    const block span = {sample_space ? task->origins : task->basis, NULL, work->size, task->count,
                        work->stride};
    multiply(ctx, span, (operand){loadings_of(job, task), q, q, 1},
             work->cross + k * q * work->stride, work->stride);
  }
  block slopes = {work->cross, NULL, p, work->count * q, work->stride};
  if (sample_space) {
    double *products = new_zeros(ctx, p * slopes.cols);
    add_cross(ctx, job->from->x.view, vectors(work->cross, slopes.cols, work->stride), products, p);
    slopes = dense_block(products, p, slopes.cols);
  }
  for (size_t v = 0; v < slopes.cols; v++) {
    const fold *part = work->problems[v / q].fold;
    const size_t place = part->split->index * q + v % q;
    double *to = job->out->coefficients + place * (p + 1);
    to[0] = job->out->means[place];
    for (size_t j = 0; j < p; j++) {
      const double factor = sample_space ? part->x_factor[j] : 1;
      to[j + 1] = slopes.data[j + v * slopes.stride] * factor * factor;
      to[0] -= to[j + 1] * mean_of(&job->from->x, part->x_offset, j);
    }
  }
}

typedef struct {
  const report *job;
  const problem *task;
  block loadings;
  double *residuals;
} residual_sweep;

static void measure_residuals(const context *ctx, void *data, size_t lane, size_t list,
                              size_t first, block rows) {
  (void)lane;
  (void)list;
  const residual_sweep *state = data;
  const report *job = state->job;
  const kernel_table *kernels = ctx->kernels;
  const fold *part = state->task->fold;
  const size_t p = rows.rows;
  double *residuals = state->residuals;
  for (size_t k = 0; k < rows.cols; k++) {
    copy(part->x_offset, p, residuals);
    kernels->add_scaled(p, -1, rows.data + k * rows.stride, residuals);
    kernels->product(p, 1, part->x_factor, residuals, residuals);
    const operand scores = {test_scores_of(job, state->task) + first + k, 1, job->out->tested, 0};
    kernels->combine(state->loadings, scores, residuals, 0);
    double squares = kernels->dot(p, residuals, residuals);
    if (isnan(squares)) {
      squares = 0;
      for (size_t j = 0; j < p; j++) {
        squares += isnan(residuals[j]) ? 0 : residuals[j] * residuals[j];
      }
    }
    job->out->x_residuals[part->split->first_test + first + k] =
        squares * job->from->x.unit * job->from->x.unit;
  }
}

/* What the problem's components leave of each test row of standardised x. */
static void report_x_residuals(const report *job, const problem *task) {
  const context *ctx = job->from->ctx;
  const void *mark = ctx->mark();
  const block x = job->from->x.view;
  residual_sweep state = {job,
                          task,
                          {task->duals, NULL, x.cols, task->count, job->work->stride},
                          new_doubles(ctx, x.cols)};
  if (job->sample_space) {
    double *loadings = new_zeros(ctx, x.cols * task->count);
    add_cross(ctx, x, vectors(task->duals, task->count, job->work->stride), loadings, x.cols);
    for (double *own = loadings; own < loadings + x.cols * task->count; own += x.cols) {
      ctx->kernels->product(x.cols, 1, task->fold->x_factor, own, own);
    }
    state.loadings = dense_block(loadings, x.cols, task->count);
  }
  sweep_rows(ctx, (row_source){x, dense_block(NULL, 0, 0), NULL, NULL}, &task->fold->split->test, 1,
             1, measure_residuals, &state);
  ctx->release(mark);
}

static void report_problems(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const report *job = data;
  for (const problem *task = job->work->problems + first; task < job->work->problems + last;
       task++) {
    report_response(job, task);
    if (!job->sample_space) {
      fold_factors_into_basis(job, task);
    }
    if (job->extras) {
      pick_test_scores(job, task, job->extras->scores, job->from->data->n);
    } else if (job->sample_space) {
      pick_test_scores(job, task, task->basis, job->work->stride);
    } else {
      start_scores(job, task, task->fold->split->test.count, test_scores_of(job, task),
                   job->out->tested);
    }
  }
}

void report_batch(const source *from, bool sample_space, const batch *work,
                  const deflation_extras *extras, const results *out) {
  const context *ctx = from->ctx;
  const void *mark = ctx->mark();
  report job = {from, work, out, sample_space, extras};
  const problem *first = work->problems;
  const bool is_modelled =
      out->model && first->fold->split->index == 0 && first->state != INACCURATE;
  if (is_modelled) {
    report_model(from, sample_space, work, extras, out->model);
  }
  const double cells =
      (double)(work->size + work->problems[work->count - 1].fold->split->test.count);
  run_parallel(ctx, work->count, 16 * cells * (double)(work->count * from->opts->ncomp),
               report_problems, &job);
  if (!sample_space && !extras) {
    if (is_modelled) {
      start_scores(&job, first, from->data->n, out->model->scores, from->data->n);
      add_product(ctx, from->x.view, vectors(first->basis, first->count, work->stride),
                  out->model->scores, from->data->n);
    }
    compute_test_scores(&job);
  }
  for (size_t k = 0; out->x_residuals && k < work->count; k++) {
    report_x_residuals(&job, &work->problems[k]);
  }
  if (out->coefficients) {
    report_coefficients(&job);
  }
  ctx->release(mark);
}
