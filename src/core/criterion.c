#include "criterion.h"

#include <math.h>

/* Errors this close are tied, so that rounding never buys a component. The second
 * bound, relative to the error of the mean, covers a y that is fitted exactly. */
static const double tie_share = 1e-9;
static const double exact_share = 1e-22;

/* Column q stands for the pool. */
static double total_at(const curve *sums, const double *values, size_t h, size_t k) {
  if (k < sums->q) {
    return values[h + k * sums->counts];
  }
  double total = 0;
  for (k = 0; k < sums->q; k++) {
    total += sums->pooling[k] * values[h + k * sums->counts];
  }
  return total;
}

static double explained(double press, double ss) { return ss > 0 ? 1 - press / ss : NAN; }

void q2_values(const curve *sums, double *q2, double *q2h) {
  for (size_t k = 0; k <= sums->q; k++) {
    const bool varies = k == sums->q || sums->pooling[k] > 0;
    for (size_t h = 0; h < sums->counts; h++) {
      const double press = total_at(sums, sums->press, h, k);
      const size_t at = h + k * sums->counts;
      q2[at] = varies ? explained(press, total_at(sums, sums->ss, 0, k)) : NAN;
      q2h[at] = varies && h > 0 ? explained(press, total_at(sums, sums->ss, h - 1, k)) : NAN;
    }
  }
}

static double pooled_press(const curve *sums, size_t h) {
  return total_at(sums, sums->press, h, sums->q);
}

static size_t select_near_least(const curve *sums, bool within_one_se, size_t most) {
  size_t least = 0;
  for (size_t h = 1; h <= most; h++) {
    least = pooled_press(sums, h) < pooled_press(sums, least) ? h : least;
  }
  const double bound = pooled_press(sums, least) * (1 + tie_share) +
                       pooled_press(sums, 0) * exact_share +
                       (within_one_se ? sums->spread[least] : 0);
  size_t count = 0;
  while (count < least && !(pooled_press(sums, count) <= bound)) {
    count++;
  }
  return count;
}

size_t select_count(const curve *sums, const double *q2h, selection rule, double limit,
                    size_t most) {
  if (rule == SELECT_MIN || rule == SELECT_ONE_SE) {
    return select_near_least(sums, rule == SELECT_ONE_SE, most);
  }
  for (size_t h = 1; h <= most; h++) {
    bool passes = false;
    for (size_t k = rule == SELECT_Q2_ANY ? 0 : sums->q; k <= sums->q; k++) {
      passes = passes || q2h[h + k * sums->counts] >= limit;
    }
    if (!passes) {
      return h - 1;
    }
  }
  return most;
}
