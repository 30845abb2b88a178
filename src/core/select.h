/* Order statistics in linear time. */
#ifndef BRISKPLS_SELECT_H
#define BRISKPLS_SELECT_H

#include <stddef.h>

typedef struct {
  double value; /* not NaN */
  double weight;
} weighted;

static inline double middle_of(double a, double b, double c) {
  return a < b ? (b < c ? b : a < c ? c : a) : (a < c ? a : b < c ? c : b);
}

/* The least value at or below which lies at least `target` of the weight. Reorders the
 * items, of which there must be one or more. */
double select_value(weighted *items, size_t count, double target);

/* With equal weights the ordinary median; NaN for no items. Reorders them. */
double weighted_median(weighted *items, size_t count);

#endif
