/* Corrections of whole rows: scatter, trends and norms. */
#include <math.h>

#include "blas.h"
#include "prep.h"
#include "products.h"
#include "select.h"
#include "threads.h"

enum { ROW_PANEL = 2048, LINE_ROWS = 8 };

/* A divisor below this share of its row's size is rounding error. */
static const double flat_share = 1e-12;

typedef struct {
  const kernel_table *kernels;
  block x;
  row_trend trend;
  row_size kind;
  const double *factors;
  const double *added;
  double *out;
  double *sums; /* of each row's detrended cells, beside its length; may be NULL */
} rows_job;

static void add_sizes(block x, row_size kind, const double *factors, double *sizes) {
  for (size_t j = 0; j < x.cols; j++) {
    for (size_t i = 0; (!factors || factors[j] != 0) && i < x.rows; i++) {
      const double size = fabs(x.data[i + j * x.stride]);
      if (kind == SIZE_GAPS) {
        sizes[i] += size == INFINITY ? size : (double)(isnan(size) != 0);
      } else {
        sizes[i] = kind == SIZE_SUM ? sizes[i] + size : size > sizes[i] ? size : sizes[i];
      }
    }
  }
}

static void measure_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const rows_job *job = data;
  double sizes[ROW_PANEL];
  double sums[ROW_PANEL];
  for (size_t top = first; top < last; top += ROW_PANEL) {
    const size_t count = smaller(ROW_PANEL, last - top);
    const block panel = block_rows(job->x, top, count);
    row_trend trend = job->trend;
    if (trend.basis.cols > 0) {
      trend.amounts = block_rows(trend.amounts, top, count);
    }
    clear(sizes, count);
    clear(sums, count);
    if (job->kind == SIZE_LENGTH) {
      job->kernels->add_squares(panel, trend, job->factors, sizes, job->sums ? sums : NULL);
    } else {
      add_sizes(panel, job->kind, job->factors, sizes);
    }
    if (job->sums) {
      copy(sums, count, job->sums + top);
    }
    for (size_t i = 0; i < count; i++) {
      job->out[top + i] = job->kind == SIZE_LENGTH ? sqrt(sizes[i]) : sizes[i];
    }
  }
}

static void measure(const context *ctx, rows_job job) {
  run_parallel(ctx, job.x.rows, 16 * cells_of(job.x), measure_range, &job);
}

void measure_rows(const context *ctx, block x, row_trend trend, const double *factors,
                  row_size kind, double *sizes) {
  measure(ctx, (rows_job){ctx->kernels, x, trend, kind, factors, NULL, sizes, NULL});
}

static void rescale_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const rows_job *job = data;
  row_trend trend = job->trend;
  if (trend.basis.cols > 0) {
    trend.basis = block_rows(trend.basis, first, last - first);
  }
  job->kernels->rescale(block_cols(job->x, first, last - first), trend, job->factors,
                        job->added ? job->added + first : NULL, job->out + first * job->x.rows);
}

static void rescale(const context *ctx, rows_job job) {
  run_parallel(ctx, job.x.cols, 24 * cells_of(job.x), rescale_range, &job);
}

void scale_rows(const context *ctx, block x, const double *factors, double *out) {
  rescale(ctx, (rows_job){.kernels = ctx->kernels, .x = x, .factors = factors, .out = out});
}

/* One pass about the guesses in `means` finds the rows' means, and their sums of squares about
 * those. Returns false if a guess was so far off that the squares lost digits. */
static bool refine_means(const context *ctx, block x, row_trend level, double *means,
                         double *squares) {
  double *sums = new_doubles(ctx, x.rows);
  measure(ctx, (rows_job){ctx->kernels, x, level, SIZE_LENGTH, NULL, NULL, squares, sums});
  bool is_exact = true;
  for (size_t i = 0; i < x.rows; i++) {
    const double shift = sums[i] / (double)x.cols;
    means[i] += shift;
    squares[i] = squares[i] * squares[i] - shift * sums[i];
    is_exact = is_exact && !(shift * sums[i] > 1000 * squares[i]);
  }
  return is_exact;
}

size_t standardize_rows(const context *ctx, block x, double *out) {
  double *ones = new_doubles(ctx, x.cols + 2 * x.rows);
  double *means = ones + x.cols;
  double *factors = means + x.rows;
  for (size_t j = 0; j < x.cols; j++) {
    ones[j] = 1;
  }
  copy(x.data, x.rows, means);
  const row_trend level = {dense_block(means, x.rows, 1), dense_block(ones, x.cols, 1)};
  if (!refine_means(ctx, x, level, means, factors)) {
    refine_means(ctx, x, level, means, factors);
  }
  for (size_t i = 0; i < x.rows; i++) {
    const double noise = flat_share * means[i];
    if (factors[i] <= noise * noise * (double)x.cols) {
      return i;
    }
    factors[i] = sqrt((double)(x.cols - 1) / factors[i]);
  }
  rescale(ctx, (rows_job){ctx->kernels, x, level, SIZE_LENGTH, factors, NULL, out, NULL});
  return x.rows;
}

size_t correct_rows(const context *ctx, block x, const row_correction *by, double *out) {
  const size_t terms = by->basis.cols;
  double *amounts = new_doubles(ctx, x.rows * (terms + 1));
  double *factors = amounts + x.rows * terms;
  multiply(ctx, x, vectors(by->basis.data, terms, by->basis.stride), amounts, x.rows);
  for (size_t i = 0; i < x.rows; i++) {
    double whole = 0;
    for (size_t k = 0; k < terms; k++) {
      whole += fabs(amounts[i + k * x.rows]);
    }
    const double last = amounts[i + (terms - 1) * x.rows];
    if (by->reference && fabs(last) <= flat_share * whole) {
      return i;
    }
    factors[i] = by->reference ? by->reference_amount / last : 1;
  }
  const row_trend trend = {dense_block(amounts, x.rows, terms), by->basis};
  rescale(ctx, (rows_job){ctx->kernels, x, trend, SIZE_LENGTH, factors, by->reference, out, NULL});
  return x.rows;
}

bool add_reference(const context *ctx, block trend, const double *reference, double *basis,
                   double *amount) {
  const size_t terms = trend.cols + 1;
  double *sizes = new_doubles(ctx, 2 * terms);
  double *lengths = sizes + terms;
  copy(trend.data, trend.rows * trend.cols, basis);
  copy(reference, trend.rows, basis + trend.rows * trend.cols);
  lapack_orthonormalize(ctx, basis, trend.rows, terms, sizes, lengths);
  *amount = sizes[terms - 1];
  for (size_t k = 0; k < terms; k++) {
    if (!(fabs(sizes[k]) > flat_share * lengths[k])) {
      return false;
    }
  }
  return true;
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
