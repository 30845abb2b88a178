/* Classical NIPALS: deflates a copy of x, and takes every sum over the cells present. */
#ifndef BRISKPLS_DEFLATION_H
#define BRISKPLS_DEFLATION_H

#include "residual.h"
#include "route.h"

/* What deflation knows beyond a variable-space problem. */
typedef struct {
  double *scores;    /* n x ncomp, omitted rows included */
  double *weights;   /* p x ncomp */
  double *explained; /* ncomp sums of squares of x */
} deflation_extras;

/* Solves the batch's first problem, whose fold must omit no row. `x` is overwritten. */
deflation_extras extract_by_deflation(const source *from, batch *work, const residual *x);

/* The scores (x.rows x ncomp) of rows with missing cells under a fitted model. */
void score_incomplete(const context *ctx, block x, const model *fitted, size_t ncomp,
                      double *scores);

#endif
