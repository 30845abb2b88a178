/* What the engine takes and gives.
 *
 * Components are scaled so that their training scores have unit weighted length.
 * A prediction is then mean + scores * loadings', a leverage the sum of squared
 * scores, and a squared y loading the sum of squares that a component explains. */
#ifndef BRISKPLS_TYPES_H
#define BRISKPLS_TYPES_H

#include "context.h"

typedef enum { METHOD_AUTO, METHOD_DEFLATION, METHOD_SIMPLS, METHOD_PCR } method;
typedef enum { SCALE_NONE, SCALE_UNIT, SCALE_PARETO } scaling;

typedef struct {
  size_t n;
  size_t p;
  size_t q;
  size_t variants;       /* versions of y, such as permutations */
  const double *x;       /* n x p; NaN only under METHOD_DEFLATION */
  const double *y;       /* n x q x variants */
  const double *weights; /* n, or NULL for ones */
  bool is_summary;       /* the rows only stand in for cross-products, and share their rounding */
  bool x_is_kernel;      /* x holds the rows' inner products, and p = n */
} dataset;

/* Ascending row numbers from 0; NULL rows stand for 0, 1, 2, ... */
typedef struct {
  const int *rows;
  size_t count;
} row_list;

typedef struct {
  row_list omit;     /* rows that training leaves out */
  row_list test;     /* rows whose scores are wanted */
  const int *counts; /* how often a resample drew each row, or NULL */
  size_t index;      /* place among the splits in the results */
  size_t first_test; /* place of its first test row in the results */
} split;

typedef struct {
  method method;
  bool center;
  scaling scale_x;
  scaling scale_y;
  size_t ncomp;
  const char *route; /* taken if it can serve; NULL lets the engine choose */
} options;

/* The first split's model. Standardised x is (x - x_center) * x_factor, where a
 * constant column's factor is 0. For a kernel only `rotations` (of the kernel's
 * columns), `scores` and the y fields are set. */
typedef struct {
  double *x_center;    /* p */
  double *x_factor;    /* p */
  double *x_sd;        /* p */
  double *y_factor;    /* q */
  double *y_sd;        /* q */
  double *rotations;   /* p x ncomp: standardised x to scores */
  double *x_loadings;  /* p x ncomp */
  double *x_weights;   /* p x ncomp; METHOD_DEFLATION only */
  double *scores;      /* n x ncomp */
  double *sizes;       /* ncomp: the scores' lengths for unit-length weights */
  double *x_explained; /* ncomp: shares of x's sum of squares */
} model;

/* Arrays arrive zeroed; components that were not extracted stay zero. */
typedef struct {
  size_t splits;
  size_t tested;         /* test rows of all splits */
  double *scores;        /* tested x ncomp x variants */
  double *loadings;      /* q x ncomp x splits x variants, in y's units */
  double *means;         /* q x splits x variants */
  const double *offsets; /* tested, or NULL: added to the one response's predictions */
  int *extracted;        /* splits x variants */
  double *coefficients;  /* (1 + p) x q x splits, or NULL; needs one variant */
  double *x_residuals;   /* tested sums of squares, or NULL; needs one variant */
  model *model;          /* or NULL; needs one variant */
  const char *route;     /* the route taken first */
  size_t rerouted;       /* splits that the accuracy guard sent another way */
} results;

static inline size_t row_at(row_list list, size_t index) {
  return list.rows ? (size_t)list.rows[index] : index;
}

static inline double weight_at(const double *weights, size_t row) {
  return weights ? weights[row] : 1;
}

#endif
