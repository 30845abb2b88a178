/* The rules that every algorithm shares: a component's direction and sign, and
 * when to stop. All tolerances are relative to each column's own size. */
#ifndef BRISKPLS_RULES_H
#define BRISKPLS_RULES_H

#include "route.h"

/* The unit combination `mix` of y's residual columns that covaries most with x,
 * with its largest element positive. `cross`' `image` must be F'E E'F. Returns that
 * covariance, or 0 if there is none. `scratch` holds 2 q^2 values. */
double leading_mix(const kernel_table *kernels, block cross, block image, double *mix,
                   double *scratch);

/* -1 or 1: the sign that makes the largest of the y loadings positive. */
double loading_sign(const double *loadings, size_t q);

/* The length of standardised response k, by which its rounding errors scale. */
double response_size(const source *from, const problem *task, size_t k);

/* Whether E'F (p x q) is nothing but rounding error. */
bool covariance_spent(const source *from, const problem *task, block cross);

/* Whether the weighted y residual (n x q) is nothing but rounding error. */
bool response_spent(const source *from, const problem *task, block residual);

/* The sum of squares of the terms that make up the scores view * rotation.
 * `scratch` holds p values. */
double score_terms(const source *from, const double *rotation, double *scratch);

/* Whether those scores, whose sum of squares is `squares`, are rounding error. */
bool rank_spent(const source *from, const double *rotation, double squares, double *scratch);

#endif
