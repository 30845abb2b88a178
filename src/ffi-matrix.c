/* Entry points that check and multiply plain matrices on all threads. */
#include <math.h>

#include "core/blas.h"
#include "core/products.h"
#include "core/select.h"
#include "core/threads.h"
#include "ffi.h"

typedef struct {
  const kernel_table *kernels;
  const double *values;
  double *sums; /* one for each thread */
} finite_job;

static void sum_range(void *data, size_t first, size_t last, size_t thread) {
  const finite_job *job = data;
  job->sums[thread] = job->kernels->deviate(last - first, job->values + first, 0, NULL).sum;
}

/* FALSE also if the values are so large that their sum overflows. */
SEXP ffi_all_finite(SEXP x) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const size_t count = (size_t)Rf_xlength(x);
  finite_job job = {ctx->kernels, REAL_RO(x), new_doubles(ctx, (size_t)ctx->threads)};
  const size_t threads = run_parallel(ctx, count, 4.0 * (double)count, sum_range, &job);
  return Rf_ScalarLogical(isfinite(ctx->kernels->deviate(threads, job.sums, 0, NULL).sum));
}

/* (x - center) slopes + intercepts, where center and intercepts may be NULL. */
SEXP ffi_affine(SEXP x, SEXP center, SEXP slopes, SEXP intercepts) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  block rows = block_from(x);
  rows.shift = doubles_or_null(center);
  const block factors = block_from(slopes);
  SEXP result = PROTECT(new_r_matrix(rows.rows, factors.cols));
  multiply(ctx, rows, vectors(factors.data, factors.cols, factors.stride), REAL(result), rows.rows);
  for (size_t k = 0; !Rf_isNull(intercepts) && k < factors.cols; k++) {
    double *column = REAL(result) + k * rows.rows;
    ctx->kernels->standardize(rows.rows, column, -REAL(intercepts)[k], 1, column);
  }
  UNPROTECT(1);
  return result;
}

/* An orthonormal `basis` for x's columns in turn, and the signed `sizes` of what each adds to those
 * before it. x may have no more columns than rows. */
SEXP ffi_orthonormalize(SEXP x) {
  const char *names[] = {"basis", "sizes", ""};
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const block given = block_from(x);
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *basis = add_array(result, "basis", 2, (size_t[]){given.rows, given.cols});
  double *sizes = add_array(result, "sizes", 1, &given.cols);
  double *lengths = new_doubles(ctx, given.cols);
  copy(given.data, given.rows * given.cols, basis);
  lapack_orthonormalize(ctx, basis, given.rows, given.cols, sizes, lengths);
  UNPROTECT(1);
  return result;
}

/* The least value at or below which lies `share` of the weight; at most the largest. */
SEXP ffi_weighted_quantile(SEXP values, SEXP weights, SEXP share) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const size_t count = (size_t)Rf_xlength(values);
  const double *numbers = REAL_RO(values);
  const double *masses = REAL_RO(weights);
  weighted *items = new_array(ctx, count, sizeof(weighted));
  for (size_t i = 0; i < count; i++) {
    items[i] = (weighted){isnan(numbers[i]) ? INFINITY : numbers[i], masses[i]};
  }
  const double total = ctx->kernels->deviate(count, masses, 0, NULL).sum;
  return Rf_ScalarReal(select_value(items, count, (Rf_asReal(share) - 1e-12) * total));
}
