#include "residual.h"

#include <math.h>

#include "threads.h"

enum { PANEL_CELLS = 4096, PANEL_GRAIN = 4 };

/* A row or column whose present cells carry less of a vector than this says nothing of it. */
static const double least_presence = 1e-12;

typedef struct {
  const residual *e;
  block x;
} gaps_job;

static void count_gaps(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const gaps_job *job = data;
  const block x = job->x;
  for (size_t j = first; j < last; j++) {
    const double *column = x.data + j * x.stride;
    job->e->gap_starts[j + 1] =
        x.rows - (size_t)job->e->ctx->kernels->deviate_present(x.rows, column, 0, NULL).rows;
  }
}

static void list_gaps(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const gaps_job *job = data;
  for (size_t j = first; j < last; j++) {
    const double *column = job->x.data + j * job->x.stride;
    const size_t end = job->e->gap_starts[j + 1];
    for (size_t i = 0, next = job->e->gap_starts[j]; next < end; i++) {
      job->e->gap_rows[next] = (int)i;
      next += isnan(column[i]) != 0;
    }
  }
}

residual new_residual(const context *ctx, block x) {
  const size_t stride = padded(x.rows);
  residual e = {.ctx = ctx, .values = new_doubles(ctx, stride * x.cols)};
  e.view = (block){e.values, NULL, x.rows, x.cols, stride};
  e.sums = new_doubles(ctx, 2 * stride * smaller(x.cols, (size_t)ctx->threads));
  e.gap_starts = new_array(ctx, x.cols + 1, sizeof(size_t));
  gaps_job job = {&e, x};
  run_parallel(ctx, x.cols, 8 * cells_of(x), count_gaps, &job);
  e.gap_starts[0] = 0;
  for (size_t j = 0; j < x.cols; j++) {
    e.gap_starts[j + 1] += e.gap_starts[j];
  }
  e.gap_rows = new_array(ctx, e.gap_starts[x.cols], sizeof(int));
  run_parallel(ctx, x.cols, 24 * cells_of(x), list_gaps, &job);
  return e;
}

static double over_presence(double sum, double total, double absent) {
  return total - absent > least_presence * total ? sum / (total - absent) : 0;
}

static double column_slope(const residual *e, size_t j, const regressor *on, double product) {
  double absent = 0;
  for (size_t k = e->gap_starts[j]; k < e->gap_starts[j + 1]; k++) {
    absent += on->weighted[e->gap_rows[k]] * on->values[e->gap_rows[k]];
  }
  return over_presence(product, on->squares, absent);
}

static void change_column(const residual *e, const residual_pass *plan, size_t j) {
  const kernel_table *kernels = e->ctx->kernels;
  const size_t n = e->view.rows;
  const block source = plan->source;
  double *column = e->values + j * e->view.stride;
  if (source.data) {
    kernels->standardize(n, source.data + j * source.stride, source.shift ? source.shift[j] : 0, 1,
                         column);
    kernels->standardize(n, column, plan->offset ? plan->offset[j] : 0, plan->factor[j], column);
  } else {
    kernels->add_scaled(n, -plan->loadings[j], plan->scores, column);
  }
  for (size_t k = e->gap_starts[j]; k < e->gap_starts[j + 1]; k++) {
    column[e->gap_rows[k]] = 0;
  }
}

static void pass_panel(const residual *e, const residual_pass *plan, size_t left, size_t right,
                       double *sums) {
  const kernel_table *kernels = e->ctx->kernels;
  const block panel = block_cols(e->view, left, right - left);
  if (plan->loadings_on) {
    kernels->cross(panel, vectors(plan->loadings_on->weighted, 1, 0), plan->products + left, 0);
  }
  for (size_t j = left; j < right; j++) {
    if (plan->loadings_on) {
      plan->loadings[j] = column_slope(e, j, plan->loadings_on, plan->products[j]);
    }
    if (plan->source.data || plan->scores) {
      change_column(e, plan, j);
    }
  }
  if (plan->responses.data) {
    kernels->cross(panel, plan->responses, plan->cross + left, plan->cross_stride);
  }
  for (size_t j = left; plan->weights_on && j < right; j++) {
    plan->weights[j] = column_slope(e, j, plan->weights_on, plan->weight_products[j]);
  }
  if (plan->row_slopes) {
    double *absent = sums + e->view.stride;
    kernels->combine(panel, vectors(plan->weights + left, 1, 0), sums, 0);
    for (size_t j = left; j < right; j++) {
      const double square = plan->weights[j] * plan->weights[j];
      for (size_t k = e->gap_starts[j]; k < e->gap_starts[j + 1]; k++) {
        absent[e->gap_rows[k]] += square;
      }
    }
  }
}

typedef struct {
  const residual *e;
  const residual_pass *plan;
  size_t lanes;         /* the threads that have left sums */
  double weight_length; /* squared */
} pass_job;

static void pass_columns(void *data, size_t first, size_t last, size_t thread) {
  const pass_job *job = data;
  const residual_pass *plan = job->plan;
  const block view = job->e->view;
  double *sums = job->e->sums + 2 * thread * view.stride;
  clear(sums, plan->row_slopes ? 2 * view.stride : 0);
  if (plan->loadings_on) {
    clear(plan->products + first, last - first);
  }
  for (size_t k = 0; k < plan->responses.count; k++) {
    clear(plan->cross + first + k * plan->cross_stride, last - first);
  }
  const size_t width = PANEL_GRAIN * (1 + PANEL_CELLS / PANEL_GRAIN / view.stride);
  for (size_t left = first; left < last; left += width) {
    pass_panel(job->e, plan, left, smaller(last, left + width), sums);
  }
}

static void finish_rows(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const pass_job *job = data;
  const size_t stride = job->e->view.stride;
  for (size_t i = first; i < last; i++) {
    double sum = 0;
    double absent = 0;
    for (size_t lane = 0; lane < job->lanes; lane++) {
      sum += job->e->sums[i + 2 * lane * stride];
      absent += job->e->sums[i + (2 * lane + 1) * stride];
    }
    job->plan->row_slopes[i] = over_presence(sum, job->weight_length, absent);
  }
}

void run_pass(const residual *e, const residual_pass *plan) {
  const context *ctx = e->ctx;
  pass_job job = {e, plan, 0, 0};
  const double work = (32 + 2 * (double)plan->responses.count) * cells_of(e->view);
  job.lanes = run_parallel(ctx, e->view.cols, work, pass_columns, &job);
  if (plan->row_slopes) {
    job.weight_length = ctx->kernels->dot(e->view.cols, plan->weights, plan->weights);
    run_parallel(ctx, e->view.rows, 50 * (double)e->view.rows, finish_rows, &job);
  }
  checkpoint(ctx);
}
