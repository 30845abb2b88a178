/* Linear discriminant analysis on each split's scores, for every count at once. */
#ifndef BRISKPLS_DISCRIMINANT_H
#define BRISKPLS_DISCRIMINANT_H

#include "types.h"

/* y has an indicator column for each class, or for the second of two. */
typedef struct {
  const dataset *data;
  const split *splits;
  const results *fits;
  size_t ncomp;
  const double *totals; /* each split's training weight */
  const double *priors; /* NULL for each split's class shares */
  double *wrong;        /* (ncomp + 1) x classes x variants: the weight misclassified; or NULL */
  double *tested;       /* classes x variants: the weight tested */
  /* tested x classes, at ncomp, or NULL: log posteriors up to a constant, divided by the
   * separation of the training classes, which overfitting inflates without bound. */
  double *discriminants;
} class_task;

void discriminate(const context *ctx, const class_task *task);

#endif
