/* The working copy of a matrix that classical NIPALS deflates, and the one pass over it. */
#ifndef BRISKPLS_RESIDUAL_H
#define BRISKPLS_RESIDUAL_H

#include "context.h"

/* Missing cells hold zeros. Column j's are in the rows listed from gap_starts[j] on. */
typedef struct {
  const context *ctx;
  double *values;
  block view;
  size_t *gap_starts;
  int *gap_rows;
  double *sums; /* for each thread: two for each row */
} residual;

/* Room for x, with its missing cells found; a pass must still fill it. */
residual new_residual(const context *ctx, block x);

/* A vector to regress columns on. */
typedef struct {
  const double *values;
  const double *weighted; /* by the rows' weights */
  double squares;
} regressor;

/* The stages of a pass, in order. One runs if its first field is set. All sums are over the cells
 * present. */
typedef struct {
  /* E = (source - offset) * factor; the offset may be NULL. */
  block source;
  const double *offset;
  const double *factor;
  /* Sets `loadings` to the columns' slopes, and `products` to what they were before division. */
  const regressor *loadings_on;
  double *products;
  double *loadings;
  /* E -= scores * loadings' */
  const double *scores;
  /* cross = E' responses */
  operand responses;
  double *cross;
  size_t cross_stride;
  /* Sets `weights` to the columns' slopes, given their products with the regressor. */
  const regressor *weights_on;
  const double *weight_products;
  double *weights;
  /* Each row's slope on `weights`. */
  double *row_slopes;
} residual_pass;

/* A few columns go through all the stages while they are in cache. */
void run_pass(const residual *e, const residual_pass *plan);

#endif
