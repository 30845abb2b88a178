#include "agreement.h"

#include <math.h>

static bool is_known(double observed, double predicted) {
  return !isnan(observed) && !isnan(predicted);
}

/* Sums are taken about the first known row, so that a constant has no variance at all. */
agreement measure_agreement(size_t count, const double *observed, const double *predicted,
                            const double *weights) {
  size_t first = 0;
  while (first < count && !is_known(observed[first], predicted[first])) {
    first++;
  }
  agreement sums = {0};
  double total = 0;
  double observed_shift = 0;
  double predicted_shift = 0;
  for (size_t i = first; i < count; i++) {
    if (is_known(observed[i], predicted[i])) {
      const double weight = weight_at(weights, i);
      const double error = predicted[i] - observed[i];
      total += weight;
      observed_shift += weight * (observed[i] - observed[first]);
      predicted_shift += weight * (predicted[i] - predicted[first]);
      sums.rows++;
      sums.error += weight * error;
      sums.absolute_error += weight * fabs(error);
      sums.squared_error += weight * error * error;
    }
  }
  observed_shift /= total;
  predicted_shift /= total;
  for (size_t i = first; i < count; i++) {
    if (is_known(observed[i], predicted[i])) {
      const double weight = weight_at(weights, i);
      const double a = observed[i] - observed[first] - observed_shift;
      const double b = predicted[i] - predicted[first] - predicted_shift;
      sums.error_variance += weight * (b - a) * (b - a);
      sums.observed_variance += weight * a * a;
      sums.predicted_variance += weight * b * b;
      sums.covariance += weight * a * b;
    }
  }
  return (agreement){sums.rows,
                     sums.error / total,
                     sums.absolute_error / total,
                     sums.squared_error / total,
                     sums.error_variance / total,
                     sums.observed_variance / total,
                     sums.predicted_variance / total,
                     sums.covariance / total};
}
