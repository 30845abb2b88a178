/* What a split's training rows teach before any component: their weight, means and scales. */
#ifndef BRISKPLS_FOLDS_H
#define BRISKPLS_FOLDS_H

#include "route.h"

/* Room for `count` folds. Only the first `with_x` have x's means and scales of their own. */
fold *new_folds(const source *from, const route_kind *kind, size_t count, size_t with_x);

void learn_folds(const source *from, const split *splits, fold *folds, size_t count, size_t with_x);

#endif
