/* Matrix products on all threads, by the kernels or by BLAS, whichever suits. */
#ifndef BRISKPLS_PRODUCTS_H
#define BRISKPLS_PRODUCTS_H

#include "context.h"

/* out (a.rows x z.count) = a z */
void multiply(const context *ctx, block a, operand z, double *out, size_t out_stride);

/* The same for a symmetric a without a shift, of which one vector reads only half. z.step must
 * be 1. */
void multiply_symmetric(const context *ctx, block a, operand z, double *out, size_t out_stride);

/* out += a z */
void add_product(const context *ctx, block a, operand z, double *out, size_t out_stride);

/* out (a.cols x u.count) += a' u */
void add_cross(const context *ctx, block a, operand u, double *out, size_t out_stride);

/* The lower triangle of gram += a a'; cells above the diagonal may change too.
 * `a` carries no shift. */
void add_gram(const context *ctx, block a, double *gram, size_t gram_stride);

/* The same for rows top to bottom - 1, by the kernels on this thread. */
void add_gram_rows(const kernel_table *kernels, block a, size_t top, size_t bottom, double *gram,
                   size_t gram_stride);

bool gram_uses_blas(const context *ctx, size_t size);

/* The work to declare for a loop that alternates with add_gram(): none while that
 * runs on BLAS's threads, since idle threads of either kind spin. */
double work_beside_gram(const context *ctx, size_t size, double work);

/* Copies the lower triangle over the upper one. */
void mirror_lower(const context *ctx, double *gram, size_t size, size_t stride);

#endif
