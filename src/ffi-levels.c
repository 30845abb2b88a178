/* Entry points that take the effects of random factors out of x. */
#include "core/levels.h"
#include "ffi.h"

static leveled leveled_from(SEXP x, SEXP scales, SEXP design) {
  SEXP levels = field(design, "levels");
  leveled data = {block_from(x), REAL(field(scales, "factor")), INTEGER_RO(levels),
                  (size_t)Rf_ncols(levels), (size_t)Rf_xlength(field(design, "terms"))};
  data.x.shift = REAL(field(scales, "center"));
  return data;
}

SEXP ffi_sum_by_level(SEXP x, SEXP scales, SEXP design, SEXP weights) {
  session call;
  const leveled data = leveled_from(x, scales, design);
  SEXP sums = PROTECT(new_r_matrix(data.level_count, data.x.cols));
  sum_by_level(open_session(&call, R_NilValue), &data, REAL(weights), REAL(sums));
  UNPROTECT(1);
  return sums;
}

SEXP ffi_remove_level_effects(SEXP x, SEXP scales, SEXP design, SEXP effects, SEXP extra) {
  session call;
  const leveled data = leveled_from(x, scales, design);
  SEXP out = PROTECT(new_r_matrix(data.x.rows + data.level_count, data.x.cols));
  remove_level_effects(open_session(&call, R_NilValue), &data, REAL(effects), REAL(extra),
                       REAL(out));
  UNPROTECT(1);
  return out;
}
