/* Corrections of whole rows: scatter, trends and norms. */
#include <math.h>

#include "prep.h"
#include "select.h"
#include "threads.h"

enum { ROW_PANEL = 2048, LINE_ROWS = 8 };

typedef struct {
  const kernel_table *kernels;
  block x;
  row_trend trend;
  row_size kind;
  const double *factors;
  const double *added;
  double *out;
} rows_job;

/* `count` cells of column j from row `top` on, less the trend; in `spare` if there is one. */
static const double *detrended(const rows_job *job, size_t top, size_t count, size_t j,
                               double *spare) {
  const double *cells = job->x.data + top + j * job->x.stride;
  const block basis = job->trend.basis;
  if (basis.cols == 0) {
    return cells;
  }
  job->kernels->product(count, -1, cells, NULL, spare);
  job->kernels->combine(block_rows(job->trend.amounts, top, count),
                        (operand){basis.data + j, 1, basis.stride, 0}, spare, 0);
  job->kernels->product(count, -1, spare, NULL, spare);
  return spare;
}

static void add_to_sizes(const rows_job *job, const double *cells, size_t count, double factor,
                         double *spare, double *sizes) {
  if (job->kind == SIZE_LENGTH) {
    job->kernels->product(count, factor * factor, cells, cells, spare);
    job->kernels->add_scaled(count, 1, spare, sizes);
    return;
  }
  for (size_t i = 0; i < count; i++) {
    const double size = fabs(cells[i]);
    sizes[i] = job->kind == SIZE_SUM ? sizes[i] + size : size > sizes[i] ? size : sizes[i];
  }
}

static void measure_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const rows_job *job = data;
  double spare[ROW_PANEL];
  double sizes[ROW_PANEL];
  for (size_t top = first; top < last; top += ROW_PANEL) {
    const size_t count = smaller(ROW_PANEL, last - top);
    clear(sizes, count);
    for (size_t j = 0; j < job->x.cols; j++) {
      add_to_sizes(job, detrended(job, top, count, j, spare), count,
                   job->factors ? job->factors[j] : 1, spare, sizes);
    }
    for (size_t i = 0; i < count; i++) {
      job->out[top + i] = job->kind == SIZE_LENGTH ? sqrt(sizes[i]) : sizes[i];
    }
  }
}

void measure_rows(const context *ctx, block x, row_trend trend, const double *factors,
                  row_size kind, double *sizes) {
  rows_job job = {ctx->kernels, x, trend, kind, factors, NULL, sizes};
  run_parallel(ctx, x.rows, 16 * cells_of(x), measure_range, &job);
}

static void adjust_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const rows_job *job = data;
  for (size_t j = first; j < last; j++) {
    for (size_t top = 0; top < job->x.rows; top += ROW_PANEL) {
      const size_t count = smaller(ROW_PANEL, job->x.rows - top);
      double *out = job->out + top + j * job->x.rows;
      job->kernels->product(count, 1, detrended(job, top, count, j, out),
                            job->factors ? job->factors + top : NULL, out);
      if (job->added) {
        job->kernels->standardize(count, out, -job->added[j], 1, out);
      }
    }
  }
}

void adjust_rows(const context *ctx, block x, row_trend trend, const double *factors,
                 const double *added, double *out) {
  rows_job job = {ctx->kernels, x, trend, SIZE_LENGTH, factors, added, out};
  run_parallel(ctx, x.cols, 24 * cells_of(x), adjust_range, &job);
}

typedef struct {
  block x;
  const double *reference;
  weighted *items; /* for each thread: LINE_ROWS rows */
  double *out;
} quotient_job;

/* Rows that share cache lines are read together. */
static void quotient_range(void *data, size_t first, size_t last, size_t thread) {
  const quotient_job *job = data;
  const size_t p = job->x.cols;
  weighted *items = job->items + thread * LINE_ROWS * p;
  for (size_t top = first; top < last; top += LINE_ROWS) {
    const size_t rows = smaller(LINE_ROWS, last - top);
    size_t counts[LINE_ROWS] = {0};
    for (size_t j = 0; j < p; j++) {
      for (size_t i = 0; i < rows; i++) {
        const double quotient = job->x.data[top + i + j * job->x.stride] / job->reference[j];
        items[i * p + counts[i]] = (weighted){quotient, 1};
        counts[i] += isfinite(quotient) != 0;
      }
    }
    for (size_t i = 0; i < rows; i++) {
      job->out[top + i] = weighted_median(items + i * p, counts[i]);
    }
  }
}

void median_quotients(const context *ctx, block x, const double *reference, double *quotients) {
  const size_t items = (size_t)ctx->threads * LINE_ROWS * x.cols;
  quotient_job job = {x, reference, new_array(ctx, items, sizeof(weighted)), quotients};
  run_parallel(ctx, x.rows, 200 * cells_of(x), quotient_range, &job);
}
