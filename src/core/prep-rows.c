/* Corrections of whole rows: scatter, trends and norms. */
#include <math.h>

#include "prep.h"
#include "products.h"
#include "select.h"
#include "threads.h"

enum { ROW_PANEL = 2048, LINE_ROWS = 8, CACHED_CELLS = 1 << 20, LEAST_CACHED_ROWS = 512 };

typedef struct {
  const kernel_table *kernels;
  block x;
  row_trend trend;
  row_size kind;
  const double *factors;
  const double *added;
  double *out;
} rows_job;

/* `count` cells of column j from row `top` on, less the trend. */
static detrended column_part(const rows_job *job, size_t top, size_t count, size_t j) {
  const double *cells = job->x.data + top + j * job->x.stride;
  const block basis = job->trend.basis;
  return basis.cols == 0 ? (detrended){cells, dense_block(NULL, count, 0), NULL, 0}
                         : (detrended){cells, block_rows(job->trend.amounts, top, count),
                                       basis.data + j, basis.stride};
}

static void add_to_sizes(const rows_job *job, detrended part, double factor, double *sizes) {
  if (job->kind == SIZE_LENGTH) {
    job->kernels->add_squares(part, 2 * job->x.stride, factor, sizes);
    return;
  }
  for (size_t i = 0; factor != 0 && i < part.terms.rows; i++) {
    const double size = fabs(part.cells[i]);
    if (job->kind == SIZE_GAPS) {
      sizes[i] += size == INFINITY ? size : (double)(isnan(size) != 0);
    } else {
      sizes[i] = job->kind == SIZE_SUM ? sizes[i] + size : size > sizes[i] ? size : sizes[i];
    }
  }
}

static void measure_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const rows_job *job = data;
  double sizes[ROW_PANEL];
  for (size_t top = first; top < last; top += ROW_PANEL) {
    const size_t count = smaller(ROW_PANEL, last - top);
    clear(sizes, count);
    for (size_t j = 0; j < job->x.cols; j++) {
      add_to_sizes(job, column_part(job, top, count, j), job->factors ? job->factors[j] : 1, sizes);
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

static void rescale_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const rows_job *job = data;
  for (size_t j = first; j < last; j++) {
    job->kernels->rescale(column_part(job, 0, job->x.rows, j), job->factors,
                          job->added ? job->added[j] : 0, job->out + j * job->x.rows);
  }
}

static void rescale(const context *ctx, rows_job job) {
  run_parallel(ctx, job.x.cols, 24 * cells_of(job.x), rescale_range, &job);
}

void scale_rows(const context *ctx, block x, const double *factors, double *out) {
  rescale(ctx, (rows_job){.kernels = ctx->kernels, .x = x, .factors = factors, .out = out});
}

/* Sets each row's factor, and returns the number of rows before the first flat one. */
static size_t find_factors(const context *ctx, block x, row_trend trend, const row_correction *by,
                           double *factors) {
  const block amounts = trend.amounts;
  if (by->divisor == DIVISOR_SPREAD) {
    measure_rows(ctx, x, trend, NULL, SIZE_LENGTH, factors);
  }
  for (size_t i = 0; i < x.rows; i++) {
    double whole = 0;
    for (size_t k = 0; k < amounts.cols; k++) {
      whole += fabs(amounts.data[i + k * amounts.stride]);
    }
    const double size = by->divisor == DIVISOR_SPREAD
                            ? factors[i]
                            : amounts.data[i + (amounts.cols - 1) * amounts.stride];
    if (by->divisor != DIVISOR_NONE && fabs(size) <= 1e-12 * whole) {
      return i;
    }
    factors[i] = by->divisor == DIVISOR_NONE ? 1 : by->unit / size;
  }
  return x.rows;
}

/* A panel of rows stays in cache between its two passes. The result is then written column by
 * column, while each fresh page is still in cache. */
size_t correct_rows(const context *ctx, block x, const row_correction *by, double *out) {
  const size_t height = larger(LEAST_CACHED_ROWS, CACHED_CELLS / x.cols);
  const operand basis = vectors(by->basis.data, by->basis.cols, by->basis.stride);
  double *amounts = new_doubles(ctx, x.rows * (basis.count + 1));
  double *factors = amounts + x.rows * basis.count;
  const row_trend trend = {dense_block(amounts, x.rows, basis.count), by->basis};
  for (size_t top = 0; top < x.rows; top += height) {
    const block panel = block_rows(x, top, smaller(height, x.rows - top));
    const row_trend part = {block_rows(trend.amounts, top, panel.rows), by->basis};
    multiply(ctx, panel, basis, amounts + top, x.rows);
    const size_t sound = find_factors(ctx, panel, part, by, factors + top);
    if (sound < panel.rows) {
      return top + sound;
    }
  }
  rescale(ctx, (rows_job){ctx->kernels, x, trend, SIZE_LENGTH, factors, by->added, out});
  return x.rows;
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
