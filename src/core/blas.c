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
