/* Means and scales of columns: over all rows, and over each fold's training rows. */
#ifndef BRISKPLS_COLUMNS_H
#define BRISKPLS_COLUMNS_H

#include "types.h"

typedef struct {
  double weight;
  double rows;    /* of positive weight, and not missing */
  double offset;  /* the mean, less the column's origin */
  double squares; /* about the mean */
} column_stat;

/* A matrix with its statistics over all rows. Products read it through `view`,
 * which takes away the origins if the model is centred. */
typedef struct {
  block view;
  const double *weights;
  bool center;
  scaling scale;
  double *origin; /* the mean, to rounding */
  column_stat *stats;
  double *factor; /* multiplies a centred column; 0 for a constant one */
  double *norm;   /* the weighted length of a column of `view` */
  double unit;    /* already divided out of every factor, to keep squares in range */
} column_set;

/* Training rows and what is learnt from them. Offsets are means of the columns'
 * views, and are zero without centring. */
typedef struct {
  const split *split;
  double weight;
  size_t rows;
  double *weights; /* one for each row, where the route needs them */
  double *x_offset;
  double *x_factor;
  double *y_offset;
  double *y_factor;
  size_t live;        /* columns of x that vary */
  double mean_square; /* of a standardised row of x's view, over all rows */
  bool distorted;     /* omitted rows dwarf the others, so shared sums have lost digits */
} fold;

/* A column's mean over a fold's training rows, from the fold's offsets; 0 without centring. */
static inline double mean_of(const column_set *set, const double *offset, size_t j) {
  return set->center ? set->origin[j] + offset[j] : 0;
}

/* The divisor is the number of rows less one, whatever the weights' scale. */
double standard_deviation(column_stat stat);

/* Returns false if squares of the values overflow or vanish. */
bool describe_columns(const context *ctx, block matrix, const double *weights, bool center,
                      scaling scale, column_set *set);

/* Sets factor, norm and unit from origin and stats. */
bool derive_scales(const context *ctx, column_set *set);

/* Sets each fold's offsets and factors for x, or else for y, and may set `distorted`. */
void learn_columns(const context *ctx, const column_set *set, bool is_x, fold *folds, size_t count);

/* The weight of each row in the split's training set. */
void training_weights(const dataset *data, const split *part, double *weights);

#endif
