#include "blas.h"

#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>

static const double one = 1;
static const double zero = 0;

void blas_multiply(block a, operand z, double *out, size_t out_stride) {
  const int rows = (int)a.rows;
  const int inner = (int)a.cols;
  const int count = (int)z.count;
  const int lda = (int)a.stride;
  const int ldz = (int)z.stride;
  const int ldo = (int)out_stride;
  F77_CALL(dgemm)
  ("N", "N", &rows, &count, &inner, &one, a.data, &lda, z.data, &ldz, &zero, out, &ldo FCONE FCONE);
}

void blas_add_gram(block a, double *gram, size_t gram_stride) {
  const int rows = (int)a.rows;
  const int inner = (int)a.cols;
  const int lda = (int)a.stride;
  const int ldg = (int)gram_stride;
  F77_CALL(dsyrk)("L", "N", &rows, &inner, &one, a.data, &lda, &one, gram, &ldg FCONE FCONE);
}

void lapack_shortest_solution(const context *ctx, double *a, size_t rows, size_t cols,
                              double *values) {
  const int m = (int)rows;
  const int n = (int)cols;
  const int sides = 1;
  const int room = 2 * n;
  double *work = new_doubles(ctx, 2 * cols);
  int info = 0;
  F77_CALL(dgels)("T", &m, &n, &sides, a, &m, values, &m, work, &room, &info FCONE);
}

void lapack_orthonormalize(const context *ctx, double *a, size_t rows, size_t cols, double *sizes,
                           double *lengths) {
  const int m = (int)rows;
  const int n = (int)cols;
  const int step = 1;
  double *scales = new_doubles(ctx, 2 * cols);
  int info = 0;
  F77_CALL(dgeqr2)(&m, &n, a, &m, scales, scales + cols, &info);
  for (size_t k = 0; k < cols; k++) {
    const int above = (int)k + 1;
    sizes[k] = a[k * (rows + 1)];
    lengths[k] = F77_CALL(dnrm2)(&above, a + k * rows, &step);
  }
  F77_CALL(dorg2r)(&m, &n, &n, a, &m, scales, scales + cols, &info);
}

bool lapack_solve_banded(double *bands, size_t size, size_t band_count, double *values) {
  const int n = (int)size;
  const int lda = (int)band_count;
  const int below = lda - 1;
  const int sides = 1;
  int info = 0;
  F77_CALL(dpbsv)("L", &n, &below, &sides, bands, &lda, values, &n, &info FCONE);
  return info == 0;
}

bool lapack_tridiagonal_eigen(const context *ctx, const double *diagonal, const double *beside,
                              size_t size, double *values, double *eigenvectors) {
  const int n = (int)size;
  double *off_diagonal = new_doubles(ctx, size);
  int info = 0;
  copy(diagonal, size, values);
  copy(beside, size, off_diagonal);
  F77_CALL(dstev)
  ("V", &n, values, off_diagonal, eigenvectors, &n, new_doubles(ctx, 2 * size), &info FCONE);
  return info == 0;
}

bool lapack_symmetric_eigen(const context *ctx, double *a, size_t size, size_t stride,
                            double *values) {
  const void *mark = ctx->mark();
  const int n = (int)size;
  const int lda = (int)stride;
  const int room = 1 + 70 * n + 2 * n * n;
  const int index_room = 3 + 5 * n;
  double *work = new_doubles(ctx, (size_t)room);
  int *indices = new_array(ctx, (size_t)index_room, sizeof(int));
  int info = 0;
  F77_CALL(dsyevd)
  ("V", "L", &n, a, &lda, values, work, &room, indices, &index_room, &info FCONE FCONE);
  ctx->release(mark);
  return info == 0;
}

double *lapack_left_singular_vectors(const context *ctx, double *a, size_t rows, size_t cols) {
  const size_t rank = smaller(rows, cols);
  const int m = (int)rows;
  const int n = (int)cols;
  const int k = (int)rank;
  double *left = new_doubles(ctx, rows * rank);
  double *right = new_doubles(ctx, rank * cols);
  double *values = new_doubles(ctx, rank);
  int *indices = new_array(ctx, 8 * rank, sizeof(int));
  double needed = 0;
  int room = -1;
  int info = 0;
  F77_CALL(dgesdd)
  ("S", &m, &n, a, &m, values, left, &m, right, &k, &needed, &room, indices, &info FCONE);
  room = (int)needed;
  double *work = new_doubles(ctx, (size_t)room);
  F77_CALL(dgesdd)
  ("S", &m, &n, a, &m, values, left, &m, right, &k, work, &room, indices, &info FCONE);
  return info == 0 ? left : NULL;
}
