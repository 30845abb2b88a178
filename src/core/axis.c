#include "axis.h"

#include <math.h>

#include "select.h"

/* A shorter stretch may look even by chance. */
enum { SHORTEST_GRID = 20 };

static const double jump_ratio = 5;

/* The step after place k (from 1); 0 beyond the ends. */
static double step_after(const double *axis, size_t count, size_t k) {
  return k > 0 && k < count ? fabs(axis[k] - axis[k - 1]) : 0;
}

static double median_step(const context *ctx, const double *axis, size_t count) {
  weighted *steps = new_array(ctx, count, sizeof(weighted));
  size_t moves = 0;
  for (size_t k = 1; k < count; k++) {
    steps[moves] = (weighted){step_after(axis, count, k), 1};
    moves += steps[moves].value > 0;
  }
  return weighted_median(steps, moves);
}

size_t find_axis_gaps(const context *ctx, const double *axis, size_t count, int *gaps) {
  size_t found = 0;
  double median = NAN;
  for (size_t k = 1; k < count; k++) {
    const double step = step_after(axis, count, k);
    if (step > jump_ratio * step_after(axis, count, k - 1) &&
        step > jump_ratio * step_after(axis, count, k + 1)) {
      median = isnan(median) ? median_step(ctx, axis, count) : median;
      gaps[found] = (int)k;
      found += step > jump_ratio * median;
    }
  }
  return found;
}

static void restore_even_grid(double *axis, int count, double rounding) {
  const double size = count;
  const double middle = (size - 1) / 2;
  double sum = 0;
  double moment = 0;
  for (int k = 0; k < count; k++) {
    sum += axis[k] - axis[0];
    moment += (k - middle) * (axis[k] - axis[0]);
  }
  const double level = axis[0] + sum / size;
  const double step = 12 * moment / (size * size * size - size);
  for (int k = 0; k < count; k++) {
    if (fabs(level + (k - middle) * step - axis[k]) > 0.6 * rounding) {
      return;
    }
  }
  for (int k = 0; k < count; k++) {
    axis[k] = level + (k - middle) * step;
  }
}

void restore_even_grids(double *axis, size_t count, const int *ends, double rounding) {
  for (int begin = 0; (size_t)begin < count; begin = *ends++) {
    if (*ends - begin >= SHORTEST_GRID) {
      restore_even_grid(axis + begin, *ends - begin, rounding);
    }
  }
}
