/* The rows' inner products, built from centred and scaled panels of columns. */
#ifndef BRISKPLS_GRAM_H
#define BRISKPLS_GRAM_H

#include "context.h"

/* gram = (x D)(x D)', both triangles, where D holds `factor` (NULL for ones). */
void row_gram(const context *ctx, block x, const double *factor, double *gram, size_t stride);

#endif
