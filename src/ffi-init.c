/* Registers the entry points. */
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include "core/threads.h"
#include "ffi.h"

SEXP ffi_kernel_names(void) {
  size_t count = 0;
  while (kernel_variant(count)) {
    count++;
  }
  SEXP names = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)count));
  for (size_t k = 0; k < count; k++) {
    SET_STRING_ELT(names, (R_xlen_t)k, Rf_mkChar(kernel_variant(k)->name));
  }
  UNPROTECT(1);
  return names;
}

/* The cast through void (*)(void) tells compilers that the change of type is meant. */
#define ENTRY(name, arguments)                                                                     \
  { #name, (DL_FUNC)(void (*)(void))(name), arguments }

static const R_CallMethodDef entries[] = {
    ENTRY(ffi_is_monotone, 1),
    ENTRY(ffi_axis_gaps, 1),
    ENTRY(ffi_read_axis, 1),
    ENTRY(ffi_errors, 5),
    ENTRY(ffi_held_out_predictions, 2),
    ENTRY(ffi_criterion, 6),
    ENTRY(ffi_residual_press, 7),
    ENTRY(ffi_discriminate, 5),
    ENTRY(ffi_agreement, 3),
    ENTRY(ffi_engine, 9),
    ENTRY(ffi_column_scales, 3),
    ENTRY(ffi_score_incomplete, 3),
    ENTRY(ffi_slopes, 2),
    ENTRY(ffi_kernel_names, 0),
    ENTRY(ffi_sum_by_level, 4),
    ENTRY(ffi_remove_level_effects, 5),
    ENTRY(ffi_all_finite, 1),
    ENTRY(ffi_affine, 4),
    ENTRY(ffi_orthonormalize, 1),
    ENTRY(ffi_weighted_quantile, 3),
    ENTRY(ffi_moments, 4),
    ENTRY(ffi_measure_rows, 5),
    ENTRY(ffi_scale_rows, 2),
    ENTRY(ffi_standardize_rows, 1),
    ENTRY(ffi_correct_rows, 2),
    ENTRY(ffi_add_reference, 2),
    ENTRY(ffi_axis_powers, 3),
    ENTRY(ffi_median_quotients, 2),
    ENTRY(ffi_design_filter, 3),
    ENTRY(ffi_filter_rows, 3),
    ENTRY(ffi_remove_baseline, 3),
    ENTRY(ffi_summarize_columns, 4),
    ENTRY(ffi_transform_cells, 3),
    ENTRY(ffi_fill_cells, 2),
    ENTRY(ffi_fixed_shuffle, 1),
    ENTRY(ffi_pick_rows, 5),
    ENTRY(ffi_training_kernel, 3),
    ENTRY(ffi_new_kernel, 2),
    ENTRY(ffi_bind_columns, 6),
    ENTRY(ffi_special_columns, 2),
    ENTRY(ffi_blank_columns, 2),
    ENTRY(ffi_names_at, 2),
    ENTRY(ffi_which_among, 2),
    ENTRY(ffi_names_to_skip, 2),
    {NULL, NULL, 0},
};

attribute_visible void R_init_briskpls(DllInfo *dll);

void R_init_briskpls(DllInfo *dll) {
  R_registerRoutines(dll, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
  remember_process();
}
