/* Sums and effects of the levels of random factors, over the columns of standardised x. */
#ifndef BRISKPLS_LEVELS_H
#define BRISKPLS_LEVELS_H

#include "context.h"

typedef struct {
  block x;              /* shifted by its centres */
  const double *factor; /* multiplies each centred column */
  const int *levels;    /* rows x terms: numbered from 1, through all the terms */
  size_t terms;
  size_t level_count;
} leveled;

/* sums (level_count x columns): each level's weighted sum. */
void sum_by_level(const context *ctx, const leveled *data, const double *weights, double *sums);

/* out ((rows + level_count) x columns): each row less its levels' `effects`, and then `extra`.
 * Both are level_count x columns. */
void remove_level_effects(const context *ctx, const leveled *data, const double *effects,
                          const double *extra, double *out);

#endif
