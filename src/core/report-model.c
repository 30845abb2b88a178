/* The fit to all rows, in the units that the model keeps. */
#include "report.h"
#include "threads.h"

enum { PANEL_CELLS = 32768, FEWEST_COLUMNS = 12 };

typedef struct {
  const source *from;
  const batch *work;
  const model *to;
  bool sample_space;
} model_job;

/* Sample space has them from x: one panel of it serves both products while it is in cache. */
static void report_panel(const model_job *job, size_t left, size_t count) {
  const kernel_table *kernels = job->from->ctx->kernels;
  const column_set *x = &job->from->x;
  const problem *task = job->work->problems;
  const model *to = job->to;
  const size_t p = x->view.cols;
  const size_t stride = job->work->stride;
  const double *factor = task->fold->x_factor;
  if (job->sample_space) {
    const block panel = block_cols(x->view, left, count);
    kernels->cross(panel, vectors(task->origins, task->count, stride), to->rotations + left, p);
    kernels->cross(panel, vectors(task->duals, task->count, stride), to->x_loadings + left, p);
  }
  for (size_t h = 0; h < task->count; h++) {
    double *rotation = to->rotations + left + h * p;
    double *loadings = to->x_loadings + left + h * p;
    if (job->sample_space) {
      kernels->product(count, 1 / x->unit, rotation, factor + left, rotation);
      kernels->product(count, x->unit, loadings, factor + left, loadings);
    } else {
      kernels->product(count, 1 / x->unit, task->basis + left + h * stride, NULL, rotation);
      kernels->product(count, x->unit, task->duals + left + h * stride, NULL, loadings);
    }
  }
  for (size_t j = left; j < left + count; j++) {
    to->x_center[j] = mean_of(x, task->fold->x_offset, j);
    to->x_factor[j] = factor[j] * x->unit;
    to->x_sd[j] = standard_deviation(x->stats[j]);
  }
}

static void report_columns(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const model_job *job = data;
  const size_t panel = FEWEST_COLUMNS * (1 + PANEL_CELLS / FEWEST_COLUMNS / job->from->data->n);
  for (size_t left = first; left < last; left += panel) {
    report_panel(job, left, smaller(panel, last - left));
  }
}

static void report_x(model_job *job, const deflation_extras *extras) {
  const context *ctx = job->from->ctx;
  const column_set *x = &job->from->x;
  const problem *task = job->work->problems;
  const size_t p = x->view.cols;
  const double rows = job->sample_space ? (double)x->view.rows : 0;
  run_parallel(ctx, p, 4 * (double)p * (rows + 8) * (double)(task->count + 2), report_columns, job);
  double *sizes = new_doubles(ctx, p);
  ctx->kernels->product(p, 1, task->fold->x_factor, x->norm, sizes);
  const double total = ctx->kernels->dot(p, sizes, sizes);
  for (size_t h = 0; h < task->count; h++) {
    ctx->kernels->product(p, 1 / x->unit, job->to->x_loadings + h * p, NULL, sizes);
    job->to->x_explained[h] =
        (extras ? extras->explained[h] : ctx->kernels->dot(p, sizes, sizes)) / total;
  }
  if (extras) {
    copy(extras->weights, p * task->count, job->to->x_weights);
  }
}

static void copy_columns(const double *from, size_t stride, size_t rows, size_t cols, double *to) {
  for (size_t h = 0; h < cols; h++) {
    copy(from + h * stride, rows, to + h * rows);
  }
}

void report_model(const source *from, bool sample_space, const batch *work,
                  const deflation_extras *extras, const model *to) {
  const problem *task = work->problems;
  const size_t n = from->data->n;
  from->ctx->kernels->product(from->data->q, from->y.unit, task->fold->y_factor, NULL,
                              to->y_factor);
  from->ctx->kernels->product(task->count, from->x.unit, task->sizes, NULL, to->sizes);
  for (size_t k = 0; k < from->data->q; k++) {
    to->y_sd[k] = standard_deviation(from->y.stats[k]);
  }
  if (from->data->x_is_kernel) {
    copy_columns(task->origins, work->stride, n, task->count, to->rotations);
  } else {
    report_x(&(model_job){from, work, to, sample_space}, extras);
  }
  if (sample_space || extras) {
    copy_columns(extras ? extras->scores : task->basis, extras ? n : work->stride, n, task->count,
                 to->scores);
  }
}
