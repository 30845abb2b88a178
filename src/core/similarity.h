/* The matrices of kernel PLS: how alike rows are, as a function of their inner products. */
#ifndef BRISKPLS_SIMILARITY_H
#define BRISKPLS_SIMILARITY_H

#include "context.h"

/* exp(-gamma |a - b|^2) if degree is 0, else (gamma a'b + offset)^degree. */
typedef struct {
  double gamma;
  double offset;
  size_t degree;
} similarity;

/* The median of the squared distances that are not zero, between at most 500 evenly spaced
 * rows of positive weight, from the rows' inner products; NaN if there is none. */
double median_squared_distance(const context *ctx, block products, const double *weights);

/* Turns inner products (rows x cols, dense) into similarities, given each side's squared lengths.
 */
void apply_similarity(const context *ctx, similarity kind, const double *row_squares, size_t rows,
                      const double *col_squares, size_t cols, double *products);

#endif
