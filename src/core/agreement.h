/* How well predictions agree with what was observed. */
#ifndef BRISKPLS_AGREEMENT_H
#define BRISKPLS_AGREEMENT_H

#include "types.h"

/* Weighted means over the rows where neither value is missing; NaN if there are none. An error is
 * predicted less observed. */
typedef struct {
  double rows;
  double error;
  double absolute_error;
  double squared_error;
  double error_variance;
  double observed_variance;
  double predicted_variance;
  double covariance;
} agreement;

/* `weights` may be NULL. */
agreement measure_agreement(size_t count, const double *observed, const double *predicted,
                            const double *weights);

#endif
