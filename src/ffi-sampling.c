/* Entry points that order and pick rows. */
#include "core/sampling.h"
#include "ffi.h"

/* A shuffle of 1 to count that depends on nothing but the count. */
SEXP ffi_fixed_shuffle(SEXP count) {
  const size_t n = size_from(count);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)n));
  int *order = INTEGER(result);
  uint64_t state = 975;
  for (size_t i = 0; i < n; i++) {
    const size_t other = (size_t)(next_uniform(&state) * (double)(i + 1));
    order[i] = other < i ? order[other] : 0;
    order[other] = (int)i + 1;
  }
  UNPROTECT(1);
  return result;
}

/* The rows that each of the two sets picked, from 1. `next` counts from 0. */
SEXP ffi_pick_rows(SEXP x, SEXP y, SEXP next, SEXP sizes, SEXP progress) {
  session call;
  const context *ctx = open_session(&call, progress);
  const sampling_task task = {block_from(x),
                              Rf_isNull(y) ? dense_block(NULL, 0, 0) : block_from(y),
                              INTEGER_RO(next),
                              {(size_t)INTEGER(sizes)[0], (size_t)INTEGER(sizes)[1]}};
  int *picks = new_array(ctx, 2 * task.x.rows, sizeof(int));
  size_t counts[2];
  pick_rows(ctx, &task, picks, counts);
  SEXP sets = PROTECT(Rf_allocVector(VECSXP, 2));
  for (size_t s = 0; s < 2; s++) {
    SET_VECTOR_ELT(sets, (R_xlen_t)s, Rf_allocVector(INTSXP, (R_xlen_t)counts[s]));
    int *rows = INTEGER(VECTOR_ELT(sets, (R_xlen_t)s));
    for (size_t k = 0; k < counts[s]; k++) {
      rows[k] = picks[k + s * task.x.rows] + 1;
    }
  }
  UNPROTECT(1);
  return sets;
}
