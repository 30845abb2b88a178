/* Entry points that build the matrices of kernel PLS. */
#include <math.h>

#include "core/gram.h"
#include "core/prep.h"
#include "core/products.h"
#include "core/similarity.h"
#include "ffi.h"

static similarity similarity_from(SEXP kernel) {
  return (similarity){Rf_asReal(field(kernel, "gamma")), Rf_asReal(field(kernel, "offset")),
                      size_from(field(kernel, "degree"))};
}

/* The `matrix` between all rows of standardised x. If the kernel is `relative`, its `gamma` is
 * first divided by the median squared distance of the training rows. */
SEXP ffi_training_kernel(SEXP x, SEXP weights, SEXP kernel) {
  const char *names[] = {"matrix", "gamma", "squares", ""};
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  block rows = block_from(x);
  rows.shift = REAL(field(kernel, "center"));
  const size_t n = rows.rows;
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  set_field(result, "matrix", new_r_matrix(n, n));
  double *products = REAL(field(result, "matrix"));
  row_gram(ctx, rows, REAL(field(kernel, "factor")), products, n);
  double *squares = add_array(result, "squares", 1, &n);
  for (size_t i = 0; i < n; i++) {
    squares[i] = products[i * (n + 1)];
  }
  similarity kind = similarity_from(kernel);
  if (Rf_asLogical(field(kernel, "relative"))) {
    const double median = median_squared_distance(ctx, dense_block(products, n, n), REAL(weights));
    kind.gamma /= isnan(median) ? 1 : median;
  }
  apply_similarity(ctx, kind, squares, n, squares, n, products);
  set_field(result, "gamma", Rf_ScalarReal(kind.gamma));
  UNPROTECT(1);
  return result;
}

/* The matrix between standardised new rows and the kernel's `support`, a row in each column. */
SEXP ffi_new_kernel(SEXP x, SEXP kernel) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const block rows = block_from(x);
  const block support = block_from(field(kernel, "support"));
  SEXP products = PROTECT(new_r_matrix(rows.rows, support.cols));
  multiply(ctx, rows, vectors(support.data, support.cols, support.stride), REAL(products),
           rows.rows);
  double *squares = new_doubles(ctx, rows.rows);
  measure_rows(ctx, rows, (row_trend){0}, NULL, SIZE_LENGTH, squares);
  ctx->kernels->product(rows.rows, 1, squares, squares, squares);
  apply_similarity(ctx, similarity_from(kernel), squares, rows.rows, REAL(field(kernel, "squares")),
                   support.cols, REAL(products));
  UNPROTECT(1);
  return products;
}
