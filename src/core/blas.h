/* Every call to R's BLAS and LAPACK. Main thread only; blocks carry no shift. */
#ifndef BRISKPLS_BLAS_H
#define BRISKPLS_BLAS_H

#include "context.h"

/* out = a z; z.step must be 1. */
void blas_multiply(block a, operand z, double *out, size_t out_stride);

/* The lower triangle of gram += a a'. */
void blas_add_gram(block a, double *gram, size_t gram_stride);

#endif
