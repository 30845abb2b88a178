/* Entry points that order and pick rows. */
#include <stdint.h>

#include "ffi.h"

/* A shuffle of 1 to count that depends on nothing but the count, from a linear
 * congruential stream of its own, so that R's random stream is left alone. */
SEXP ffi_fixed_shuffle(SEXP count) {
  const size_t n = size_from(count);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)n));
  int *order = INTEGER(result);
  uint64_t state = 975;
  for (size_t i = 0; i < n; i++) {
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const size_t other = (size_t)(((state >> 32U) * (i + 1)) >> 32U);
    order[i] = other < i ? order[other] : 0;
    order[other] = (int)i + 1;
  }
  UNPROTECT(1);
  return result;
}
