/* Every call to R's BLAS and LAPACK. Main thread only; blocks carry no shift. */
#ifndef BRISKPLS_BLAS_H
#define BRISKPLS_BLAS_H

#include "context.h"

/* out = a z; z.step must be 1. */
void blas_multiply(block a, operand z, double *out, size_t out_stride);

/* The lower triangle of gram += a a'. */
void blas_add_gram(block a, double *gram, size_t gram_stride);

/* Overwrites the first `cols` of `values` by the shortest z, of `rows` elements, for which
 * a'z equals them. `a` must have full column rank, and is spoilt. */
void lapack_shortest_solution(const context *ctx, double *a, size_t rows, size_t cols,
                              double *values);

/* Replaces the columns of `a`, no more than its rows, by Q of its QR factors. `sizes` gets R's
 * diagonal, and `lengths` the columns' lengths as given. */
void lapack_orthonormalize(const context *ctx, double *a, size_t rows, size_t cols, double *sizes,
                           double *lengths);

/* Solves a symmetric system, given by its lower bands, in place. Returns false unless it is
 * positive definite. */
bool lapack_solve_banded(double *bands, size_t size, size_t band_count, double *values);

/* Ascending eigenvalues, and eigenvectors, of a symmetric tridiagonal matrix. Returns false
 * if they do not converge. */
bool lapack_tridiagonal_eigen(const context *ctx, const double *diagonal, const double *beside,
                              size_t size, double *values, double *eigenvectors);

/* Ascending eigenvalues of a symmetric matrix, given by its lower triangle, which its eigenvectors
 * replace. Returns false if they do not converge. */
bool lapack_symmetric_eigen(const context *ctx, double *a, size_t size, size_t stride,
                            double *values);

/* A new matrix of rows x min(rows, cols), or NULL if it does not converge. Spoils `a`. */
double *lapack_left_singular_vectors(const context *ctx, double *a, size_t rows, size_t cols);

#endif
