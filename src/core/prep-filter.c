/* Curves along the axis: polynomial trends, Savitzky-Golay, and the asymmetric least squares
 * baseline. */
#include <math.h>
#include <string.h>

#include "blas.h"
#include "prep.h"
#include "threads.h"

enum { ROW_PANEL = 1024, BANDS = 3 };

void place_windows(const int *ends, size_t columns, int width, int *starts) {
  for (int j = 0, begin = 0; (size_t)j < columns; j++) {
    if (j == *ends) {
      begin = *ends++;
    }
    const int centred = j - width / 2;
    starts[j] = centred < begin ? begin : centred > *ends - width ? *ends - width : centred;
  }
}

size_t count_distinct(const double *axis, size_t count) {
  size_t distinct = 1;
  for (size_t k = 1; k < count; k++) {
    distinct += axis[k] != axis[k - 1];
  }
  return distinct;
}

/* Powers 0 to `order` of (position - middle) / half, one in each column. */
static void fill_powers(const double *positions, size_t count, double middle, double half,
                        size_t order, double *powers) {
  for (size_t m = 0; m <= order; m++) {
    for (size_t k = 0; k < count; k++) {
      powers[k + m * count] =
          m > 0 ? powers[k + (m - 1) * count] * (positions[k] - middle) / half : 1;
    }
  }
}

void axis_powers(const double *axis, size_t columns, size_t order, double *powers) {
  const double last = axis[columns - 1];
  fill_powers(axis, columns, (axis[0] + last) / 2, fabs(last - axis[0]) / 2, order, powers);
}

/* Sets a window's positions about its own column; returns whether they are as before. */
static bool measure_window(const double *window, size_t width, double own, double *offsets) {
  const double rounding = 1e-11 * fabs(window[width - 1] - window[0]);
  bool same = true;
  for (size_t k = 0; k < width; k++) {
    same = same && fabs(window[k] - own - offsets[k]) <= rounding;
  }
  for (size_t k = 0; k < width && !same; k++) {
    offsets[k] = window[k] - own;
  }
  return same;
}

/* The filter is the shortest vector that differentiates each power exactly. Powers are
 * taken about the window's middle, on [-1, 1], where they are furthest from collinear. */
static void solve_window(const context *ctx, const double *offsets, size_t width, size_t order,
                         size_t deriv, double *weights) {
  const void *mark = ctx->mark();
  const double middle = (offsets[0] + offsets[width - 1]) / 2;
  const double half = (offsets[width - 1] - offsets[0]) / 2;
  double *powers = new_doubles(ctx, width * (order + 1));
  fill_powers(offsets, width, middle, half, order, powers);
  clear(weights, width);
  for (size_t m = deriv; m <= order; m++) {
    weights[m] = pow(-middle / half, (double)(m - deriv));
    for (size_t d = 0; d < deriv; d++) {
      weights[m] *= (double)(m - d) / half;
    }
  }
  lapack_shortest_solution(ctx, powers, width, order + 1, weights);
  ctx->release(mark);
}

bool design_polynomial_filter(const context *ctx, const double *axis, size_t columns, size_t order,
                              size_t deriv, const row_filter *filter) {
  const size_t width = filter->width;
  double *offsets = new_zeros(ctx, width);
  for (size_t j = 0; j < columns; j++) {
    double *weights = filter->weights + j * width;
    const double *window = axis + filter->starts[j];
    if (measure_window(window, width, axis[j], offsets) && j > 0) {
      copy(weights - width, width, weights);
    } else if (count_distinct(window, width) <= larger(1, order)) {
      return false;
    } else {
      solve_window(ctx, offsets, width, order, deriv, weights);
      checkpoint(ctx);
    }
  }
  return true;
}

typedef struct {
  const kernel_table *kernels;
  block x;
  const row_filter *filter;
  double *out;
} filter_job;

/* How many of at most `most` columns from j on have one window, moved along a column each time. */
static size_t sliding_run(const row_filter *filter, size_t j, size_t most) {
  const double *weights = filter->weights + j * filter->width;
  size_t run = 1;
  while (run < most && filter->starts[j + run] == filter->starts[j] + (int)run &&
         memcmp(weights, weights + run * filter->width, filter->width * sizeof(double)) == 0) {
    run++;
  }
  return run;
}

/* Short columns of a sliding run lie end to end, and are filtered as one long column. */
static void filter_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const filter_job *job = data;
  const size_t width = job->filter->width;
  for (size_t top = 0; top < job->x.rows; top += ROW_PANEL) {
    const block panel = block_rows(job->x, top, smaller(ROW_PANEL, job->x.rows - top));
    const size_t longest_run = panel.rows == panel.stride ? ROW_PANEL / panel.rows : 1;
    for (size_t j = first, run = 0; j < last; j += run) {
      run = sliding_run(job->filter, j, smaller(longest_run, last - j));
      block window = block_cols(panel, (size_t)job->filter->starts[j], width);
      window.rows *= run;
      double *out = job->out + top + j * job->x.rows;
      clear(out, window.rows);
      job->kernels->combine(window, vectors(job->filter->weights + j * width, 1, 0), out, 0);
    }
  }
}

void filter_rows(const context *ctx, block x, const row_filter *filter, double *out) {
  filter_job job = {ctx->kernels, x, filter, out};
  run_parallel(ctx, x.cols, (16 + 4 * (double)filter->width) * cells_of(x), filter_range, &job);
}

/* The lower bands of smoothness * D'D, for second differences D. */
static double *roughness_bands(const context *ctx, size_t p, double smoothness) {
  static const double difference[BANDS] = {1, -2, 1};
  double *bands = new_zeros(ctx, BANDS * p);
  for (size_t j = 0; j + BANDS <= p; j++) {
    for (size_t left = 0; left < BANDS; left++) {
      for (size_t right = left; right < BANDS; right++) {
        bands[right - left + (j + left) * BANDS] +=
            smoothness * difference[left] * difference[right];
      }
    }
  }
  return bands;
}

/* Returns whether any weight changed. */
static bool reweigh(const double *row, const double *baseline, size_t p, double asymmetry,
                    double *weights) {
  bool changed = false;
  for (size_t j = 0; j < p; j++) {
    const double weight = row[j] > baseline[j] ? asymmetry : 1 - asymmetry;
    changed = changed || weight != weights[j];
    weights[j] = weight;
  }
  return changed;
}

bool remove_baseline(const context *ctx, block x, double smoothness, double asymmetry,
                     size_t rounds, double *out) {
  const size_t p = x.cols;
  const double *roughness = roughness_bands(ctx, p, smoothness);
  double *bands = new_doubles(ctx, BANDS * p);
  double *row = new_doubles(ctx, p);
  double *weights = new_doubles(ctx, p);
  double *baseline = new_zeros(ctx, p);
  for (size_t i = 0; i < x.rows; i++) {
    for (size_t j = 0; j < p; j++) {
      row[j] = x.data[i + j * x.stride];
      weights[j] = 1;
    }
    for (size_t round = 0; round < rounds; round++) {
      copy(roughness, BANDS * p, bands);
      for (size_t j = 0; j < p; j++) {
        bands[j * BANDS] += weights[j];
        baseline[j] = weights[j] * row[j];
      }
      if (!lapack_solve_banded(bands, p, BANDS, baseline)) {
        return false;
      }
      if (!reweigh(row, baseline, p, asymmetry, weights)) {
        break;
      }
    }
    for (size_t j = 0; j < p; j++) {
      out[i + j * x.rows] = row[j] - baseline[j];
    }
    ctx->report(ctx->host, (double)(i + 1) / (double)x.rows);
  }
  return true;
}
