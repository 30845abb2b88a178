/* The bridge to R. Entry points trust their arguments, which the R code has checked. */
#ifndef BRISKPLS_FFI_H
#define BRISKPLS_FFI_H

#include <Rinternals.h>
#include <time.h>

#include "core/engine.h"

/* A wide table's columns and names lie all over memory, so a loop over them asks ahead. */
enum { ITEMS_AHEAD = 12 };

static inline SEXP item_at(const SEXP *items, R_xlen_t k, R_xlen_t count) {
  if (k + ITEMS_AHEAD < count) {
    __builtin_prefetch(items[k + ITEMS_AHEAD]);
  }
  return items[k];
}

/* A call into the core: its context, and the state of its progress report. */
typedef struct {
  context ctx;
  SEXP progress;
  time_t last_report;
  double share_done;
} session;

/* Reads the user's options. `progress` is a function from new_progress(), or NULL's SEXP. */
const context *open_session(session *call, SEXP progress);

/* A list's element, or NULL's SEXP if it has none of that name. */
SEXP field(SEXP list, const char *name);
double *doubles_or_null(SEXP values);
size_t size_from(SEXP number);
block block_from(SEXP matrix);

/* The place of a string in `choices`, which ends with NULL. */
int choice_from(SEXP string, const char *const *choices);

/* An unprotected double array of up to four dimensions; its cells are not set. */
SEXP new_r_array(size_t rank, const size_t *dims);
SEXP new_r_matrix(size_t rows, size_t cols);

/* Puts a zeroed double array into the list's element of that name; returns its cells. */
double *add_array(SEXP list, const char *name, size_t rank, const size_t *dims);
void set_field(SEXP list, const char *name, SEXP value);

dataset dataset_from(SEXP x, SEXP y, SEXP weights);
options options_from(SEXP settings, SEXP ncomp);
model model_from(SEXP components);

/* Reads splits as new_splits() builds them in R; sets fits->splits and fits->tested. */
const split *splits_from(const context *ctx, SEXP splits, size_t n, results *fits);

SEXP ffi_is_monotone(SEXP values);
SEXP ffi_axis_gaps(SEXP values);
SEXP ffi_read_axis(SEXP names);

SEXP ffi_errors(SEXP y, SEXP weights, SEXP held_out, SEXP pooling, SEXP want_spread);
SEXP ffi_held_out_predictions(SEXP held_out, SEXP ncomp);
SEXP ffi_criterion(SEXP sums, SEXP ss, SEXP pooling, SEXP rule, SEXP limit, SEXP most);
SEXP ffi_residual_press(SEXP x, SEXP y, SEXP weights, SEXP components, SEXP splits, SEXP repeats,
                        SEXP settings);
SEXP ffi_discriminate(SEXP y, SEXP weights, SEXP held_out, SEXP totals, SEXP priors);
SEXP ffi_agreement(SEXP observed, SEXP predicted, SEXP weights);

SEXP ffi_engine(SEXP x, SEXP y, SEXP weights, SEXP splits, SEXP ncomp, SEXP settings, SEXP want,
                SEXP progress, SEXP widen);
SEXP ffi_column_scales(SEXP x, SEXP weights, SEXP settings);
SEXP ffi_score_incomplete(SEXP x, SEXP components, SEXP ncomp);
SEXP ffi_slopes(SEXP components, SEXP ncomp);

SEXP ffi_kernel_names(void);

SEXP ffi_sum_by_level(SEXP x, SEXP scales, SEXP design, SEXP weights);
SEXP ffi_remove_level_effects(SEXP x, SEXP scales, SEXP design, SEXP effects, SEXP extra);

SEXP ffi_all_finite(SEXP x);
SEXP ffi_affine(SEXP x, SEXP center, SEXP slopes, SEXP intercepts);
SEXP ffi_orthonormalize(SEXP x);
SEXP ffi_weighted_quantile(SEXP values, SEXP weights, SEXP share);

SEXP ffi_moments(SEXP x, SEXP y, SEXP weights, SEXP splits);

SEXP ffi_measure_rows(SEXP x, SEXP amounts, SEXP basis, SEXP factors, SEXP kind);
SEXP ffi_scale_rows(SEXP x, SEXP factors);
SEXP ffi_standardize_rows(SEXP x);
SEXP ffi_correct_rows(SEXP x, SEXP step);
SEXP ffi_add_reference(SEXP trend, SEXP reference);
SEXP ffi_axis_powers(SEXP axis, SEXP order, SEXP needed);
SEXP ffi_median_quotients(SEXP x, SEXP reference);
SEXP ffi_design_filter(SEXP axis, SEXP ends, SEXP step);
SEXP ffi_filter_rows(SEXP x, SEXP starts, SEXP weights);
SEXP ffi_remove_baseline(SEXP x, SEXP step, SEXP progress);
SEXP ffi_summarize_columns(SEXP x, SEXP offset, SEXP weights, SEXP lesson);
SEXP ffi_transform_cells(SEXP x, SEXP offset, SEXP by_column);
SEXP ffi_fill_cells(SEXP x, SEXP fills);

SEXP ffi_fixed_shuffle(SEXP count);
SEXP ffi_pick_rows(SEXP x, SEXP y, SEXP next, SEXP sizes, SEXP progress);

SEXP ffi_training_kernel(SEXP x, SEXP weights, SEXP kernel);
SEXP ffi_new_kernel(SEXP x, SEXP kernel);

SEXP ffi_bind_columns(SEXP columns, SEXP index, SEXP row_count, SEXP rows, SEXP blocks, SEXP width);

SEXP ffi_special_columns(SEXP columns, SEXP index);
SEXP ffi_blank_columns(SEXP columns, SEXP index);
SEXP ffi_names_at(SEXP names, SEXP index);
SEXP ffi_which_among(SEXP names, SEXP wanted);
SEXP ffi_names_to_skip(SEXP names, SEXP wanted);

#endif
