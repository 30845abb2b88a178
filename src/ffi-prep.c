/* Entry points for the preprocessing steps. */
#include "core/axis.h"
#include "core/prep.h"
#include "ffi.h"

static row_trend trend_from(SEXP amounts, SEXP basis) {
  const block none = dense_block(NULL, 0, 0);
  return Rf_isNull(basis) ? (row_trend){none, none}
                          : (row_trend){block_from(amounts), block_from(basis)};
}

static SEXP new_like(block x) { return new_r_matrix(x.rows, x.cols); }

SEXP ffi_measure_rows(SEXP x, SEXP amounts, SEXP basis, SEXP factors, SEXP kind) {
  static const char *const kinds[] = {"length", "sum", "max", "gaps", NULL};
  session call;
  const block rows = block_from(x);
  SEXP sizes = PROTECT(new_r_array(1, &rows.rows));
  measure_rows(open_session(&call, R_NilValue), rows, trend_from(amounts, basis),
               doubles_or_null(factors), (row_size)choice_from(kind, kinds), REAL(sizes));
  UNPROTECT(1);
  return sizes;
}

SEXP ffi_scale_rows(SEXP x, SEXP factors) {
  session call;
  SEXP out = PROTECT(new_like(block_from(x)));
  scale_rows(open_session(&call, R_NilValue), block_from(x), REAL_RO(factors), REAL(out));
  UNPROTECT(1);
  return out;
}

/* The matrix if all its rows are `sound`, or else the integer number of the first flat one. */
static SEXP matrix_or_flat_row(SEXP out, size_t sound) {
  return sound == (size_t)Rf_nrows(out) ? out : Rf_ScalarInteger((int)sound + 1);
}

SEXP ffi_standardize_rows(SEXP x) {
  session call;
  const block rows = block_from(x);
  SEXP out = PROTECT(new_like(rows));
  const size_t sound = standardize_rows(open_session(&call, R_NilValue), rows, REAL(out));
  UNPROTECT(1);
  return matrix_or_flat_row(out, sound);
}

SEXP ffi_correct_rows(SEXP x, SEXP step) {
  session call;
  const block rows = block_from(x);
  const row_correction by = {block_from(field(step, "basis")),
                             doubles_or_null(field(step, "reference")),
                             Rf_asReal(field(step, "reference_amount"))};
  SEXP out = PROTECT(new_like(rows));
  const size_t sound = correct_rows(open_session(&call, R_NilValue), rows, &by, REAL(out));
  UNPROTECT(1);
  return matrix_or_flat_row(out, sound);
}

/* A scatter step's `basis`, `reference` and `reference_amount`; NULL if the trend holds the
 * reference. */
SEXP ffi_add_reference(SEXP trend, SEXP reference) {
  const char *names[] = {"basis", "reference", "reference_amount", ""};
  session call;
  const block terms = block_from(trend);
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  set_field(result, "reference", reference);
  double *basis = add_array(result, "basis", 2, (size_t[]){terms.rows, terms.cols + 1});
  double *amount = add_array(result, "reference_amount", 1, (size_t[]){1});
  const bool is_apart =
      add_reference(open_session(&call, R_NilValue), terms, REAL_RO(reference), basis, amount);
  UNPROTECT(1);
  return is_apart ? result : R_NilValue;
}

/* NULL unless the axis has the `needed` distinct positions. */
SEXP ffi_axis_powers(SEXP axis, SEXP order, SEXP needed) {
  const size_t columns = (size_t)Rf_xlength(axis);
  if (count_distinct(REAL_RO(axis), columns) < size_from(needed)) {
    return R_NilValue;
  }
  SEXP powers = PROTECT(new_r_matrix(columns, size_from(order) + 1));
  axis_powers(REAL_RO(axis), columns, size_from(order), REAL(powers));
  UNPROTECT(1);
  return powers;
}

SEXP ffi_median_quotients(SEXP x, SEXP reference) {
  session call;
  const block rows = block_from(x);
  SEXP quotients = PROTECT(new_r_array(1, &rows.rows));
  median_quotients(open_session(&call, R_NilValue), rows, REAL(reference), REAL(quotients));
  UNPROTECT(1);
  return quotients;
}

/* The `starts` (from 0) and `weights` of the windows, which do not cross the `ends` of stretches.
 * NULL if one has too few distinct positions. */
SEXP ffi_design_filter(SEXP axis, SEXP ends, SEXP step) {
  const char *names[] = {"starts", "weights", ""};
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const size_t columns = (size_t)Rf_xlength(field(axis, "values"));
  double *positions = new_doubles(ctx, columns);
  copy(REAL_RO(field(axis, "values")), columns, positions);
  if (!Rf_isNull(field(axis, "rounding"))) {
    restore_even_grids(positions, columns, INTEGER_RO(ends), Rf_asReal(field(axis, "rounding")));
  }
  const size_t width = size_from(field(step, "window"));
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  set_field(result, "starts", Rf_allocVector(INTSXP, (R_xlen_t)columns));
  int *starts = INTEGER(field(result, "starts"));
  place_windows(INTEGER_RO(ends), columns, (int)width, starts);
  const row_filter filter = {width, starts,
                             add_array(result, "weights", 2, (size_t[]){width, columns})};
  const bool designed =
      design_polynomial_filter(ctx, positions, columns, size_from(field(step, "order")),
                               size_from(field(step, "deriv")), &filter);
  UNPROTECT(1);
  return designed ? result : R_NilValue;
}

SEXP ffi_filter_rows(SEXP x, SEXP starts, SEXP weights) {
  session call;
  const row_filter filter = {(size_t)Rf_nrows(weights), INTEGER_RO(starts), REAL(weights)};
  SEXP out = PROTECT(new_like(block_from(x)));
  filter_rows(open_session(&call, R_NilValue), block_from(x), &filter, REAL(out));
  UNPROTECT(1);
  return out;
}

/* NULL if the baseline cannot be solved for. */
SEXP ffi_remove_baseline(SEXP x, SEXP step, SEXP progress) {
  session call;
  SEXP out = PROTECT(new_like(block_from(x)));
  const bool solved = remove_baseline(
      open_session(&call, progress), block_from(x), Rf_asReal(field(step, "lambda")),
      Rf_asReal(field(step, "asymmetry")), size_from(field(step, "iterations")), REAL(out));
  UNPROTECT(1);
  return solved ? out : R_NilValue;
}

SEXP ffi_summarize_columns(SEXP x, SEXP offset, SEXP weights, SEXP lesson) {
  static const char *const lessons[] = {"mean", "median", "minimum", "log_mean", "power", NULL};
  session call;
  const block columns = block_from(x);
  SEXP values = PROTECT(new_r_array(1, &columns.cols));
  summarize_columns(open_session(&call, R_NilValue), columns, Rf_asReal(offset),
                    doubles_or_null(weights), (column_lesson)choice_from(lesson, lessons),
                    REAL(values));
  UNPROTECT(1);
  return values;
}

SEXP ffi_transform_cells(SEXP x, SEXP offset, SEXP by_column) {
  session call;
  const power_transform transform = {
      Rf_asReal(offset), REAL(field(by_column, "powers")), REAL(field(by_column, "log_means")),
      REAL(field(by_column, "scales")), REAL(field(by_column, "levels"))};
  SEXP out = PROTECT(new_like(block_from(x)));
  transform_cells(open_session(&call, R_NilValue), block_from(x), &transform, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_fill_cells(SEXP x, SEXP fills) {
  session call;
  SEXP out = PROTECT(new_like(block_from(x)));
  fill_cells(open_session(&call, R_NilValue), block_from(x), REAL(fills), REAL(out));
  UNPROTECT(1);
  return out;
}
