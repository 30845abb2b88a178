/* The entry point that summarises a chunk of rows. */
#include "core/moments.h"
#include "ffi.h"

/* For the test rows of each split, a list of `weight`, `means` and `squares`. */
SEXP ffi_moments(SEXP x, SEXP y, SEXP weights, SEXP splits) {
  const char *names[] = {"weight", "means", "squares", ""};
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const dataset data = dataset_from(x, y, weights);
  const size_t width = data.p + data.q;
  results sizes = {0};
  const split *parts = splits_from(ctx, splits, data.n, &sizes);
  row_list *lists = new_array(ctx, sizes.splits, sizeof(row_list));
  moments *out = new_array(ctx, sizes.splits, sizeof(moments));
  SEXP result = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)sizes.splits));
  for (size_t k = 0; k < sizes.splits; k++) {
    SEXP own = SET_VECTOR_ELT(result, (R_xlen_t)k, Rf_mkNamed(VECSXP, names));
    lists[k] = parts[k].test;
    out[k].weight = add_array(own, "weight", 1, (size_t[]){1});
    out[k].means = add_array(own, "means", 1, &width);
    out[k].squares = add_array(own, "squares", 2, (size_t[]){width, width});
  }
  sum_moments(ctx, &data, lists, sizes.splits, out);
  UNPROTECT(1);
  return result;
}
