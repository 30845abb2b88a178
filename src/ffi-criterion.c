/* Entry points for errors, Q2 and the choice of a count. */
#include "core/agreement.h"
#include "core/criterion.h"
#include "core/discriminant.h"
#include "ffi.h"

static results held_out_from(SEXP held_out) {
  return (results){.scores = REAL(field(held_out, "scores")),
                   .loadings = REAL(field(held_out, "loadings")),
                   .means = REAL(field(held_out, "means")),
                   .offsets = doubles_or_null(field(held_out, "offsets"))};
}

SEXP ffi_errors(SEXP y, SEXP weights, SEXP held_out, SEXP pooling, SEXP want_spread) {
  const char *names[] = {"by_response", "by_repeat", "spread", ""};
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const dataset data = dataset_from(R_NilValue, y, weights);
  results fits = held_out_from(held_out);
  const split *parts = splits_from(ctx, field(held_out, "splits"), data.n, &fits);
  const size_t ncomp = (size_t)Rf_ncols(field(held_out, "scores"));
  const size_t repeats = size_from(field(held_out, "repeats"));

  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  errors sums = {0};
  sums.by_response =
      add_array(result, "by_response", 3, (size_t[]){ncomp + 1, data.q, data.variants});
  sums.by_repeat = add_array(result, "by_repeat", 3, (size_t[]){ncomp + 1, repeats, data.variants});
  if (Rf_asLogical(want_spread)) {
    sums.spread = add_array(result, "spread", 2, (size_t[]){ncomp + 1, data.variants});
  }
  sum_errors(ctx, &data, parts, &fits, ncomp, repeats, REAL(pooling), &sums);
  UNPROTECT(1);
  return result;
}

SEXP ffi_held_out_predictions(SEXP held_out, SEXP ncomp) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  results fits = held_out_from(held_out);
  const split *parts = splits_from(ctx, field(held_out, "splits"), 0, &fits);
  const size_t q = (size_t)Rf_nrows(field(held_out, "means"));
  SEXP predictions = PROTECT(new_r_matrix(fits.tested, q));
  predict_held_out(ctx, parts, &fits, q, (size_t)Rf_ncols(field(held_out, "scores")),
                   size_from(ncomp), REAL(predictions));
  UNPROTECT(1);
  return predictions;
}

SEXP ffi_criterion(SEXP sums, SEXP ss, SEXP pooling, SEXP rule, SEXP limit, SEXP most) {
  static const char *const rules[] = {"min", "one_se", "q2", "q2_any", NULL};
  const char *names[] = {"q2", "q2h", "ncomp", ""};
  SEXP press = field(sums, "by_response");
  const double *spread = doubles_or_null(field(sums, "spread"));
  const size_t counts = (size_t)Rf_nrows(press);
  const size_t q = (size_t)Rf_ncols(press);
  const size_t variants = (size_t)Rf_xlength(most);

  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *q2 = add_array(result, "q2", 3, (size_t[]){counts, q + 1, variants});
  double *q2h = add_array(result, "q2h", 3, (size_t[]){counts, q + 1, variants});
  set_field(result, "ncomp", Rf_allocVector(INTSXP, (R_xlen_t)variants));
  int *kept = INTEGER(field(result, "ncomp"));
  for (size_t v = 0; v < variants; v++) {
    const curve own = {counts,
                       q,
                       REAL(press) + v * counts * q,
                       REAL(ss) + v * counts * q,
                       spread ? spread + v * counts : NULL,
                       REAL(pooling) + v * q};
    const size_t at = v * counts * (q + 1);
    q2_values(&own, q2 + at, q2h + at);
    kept[v] = (int)select_count(&own, q2h + at, (selection)choice_from(rule, rules),
                                Rf_asReal(limit), (size_t)INTEGER(most)[v]);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_residual_press(SEXP x, SEXP y, SEXP weights, SEXP components, SEXP splits, SEXP repeats,
                        SEXP settings) {
  const char *names[] = {"status", "by_response", ""};
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const dataset data = dataset_from(x, y, weights);
  SEXP ncomp = PROTECT(Rf_ScalarInteger(Rf_length(field(components, "sizes"))));
  const options opts = options_from(settings, ncomp);
  model fitted = model_from(components);
  const results whole = {.loadings = REAL(field(components, "y_loadings")),
                         .means = REAL(field(components, "y_center")),
                         .model = &fitted};
  results folds = {0};
  const split *parts = splits_from(ctx, splits, data.n, &folds);

  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *press = add_array(result, "by_response", 3, (size_t[]){opts.ncomp + 1, data.q, 1});
  const engine_status status =
      residual_press(ctx, &data, &opts, &whole, parts, folds.splits, size_from(repeats), press);
  set_field(result, "status", Rf_ScalarInteger((int)status));
  UNPROTECT(2);
  return result;
}

/* With y, the errors of every count; with NULL, the discriminants of the last. */
SEXP ffi_discriminate(SEXP y, SEXP weights, SEXP held_out, SEXP totals, SEXP priors) {
  const char *names[] = {"wrong", "tested", "discriminants", ""};
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const dataset data =
      Rf_isNull(y) ? (dataset){.q = (size_t)Rf_nrows(field(held_out, "means")), .variants = 1}
                   : dataset_from(R_NilValue, y, weights);
  results fits = held_out_from(held_out);
  const split *parts = splits_from(ctx, field(held_out, "splits"), data.n, &fits);
  class_task task = {&data,        parts,
                     &fits,        (size_t)Rf_ncols(field(held_out, "scores")),
                     REAL(totals), doubles_or_null(priors),
                     NULL,         NULL,
                     NULL};
  const size_t classes = larger(2, data.q);
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  if (data.y) {
    task.wrong = add_array(result, "wrong", 3, (size_t[]){task.ncomp + 1, classes, data.variants});
    task.tested = add_array(result, "tested", 2, (size_t[]){classes, data.variants});
  } else {
    task.discriminants = add_array(result, "discriminants", 2, (size_t[]){fits.tested, classes});
  }
  discriminate(ctx, &task);
  UNPROTECT(1);
  return result;
}

/* The fields of an `agreement`, each with a value for every response. */
SEXP ffi_agreement(SEXP observed, SEXP predicted, SEXP weights) {
  const char *names[] = {"rows",
                         "error",
                         "absolute_error",
                         "squared_error",
                         "error_variance",
                         "observed_variance",
                         "predicted_variance",
                         "covariance",
                         ""};
  const block y = block_from(observed);
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  for (R_xlen_t m = 0; m < Rf_xlength(result); m++) {
    add_array(result, names[m], 1, &y.cols);
  }
  for (size_t k = 0; k < y.cols; k++) {
    const agreement a = measure_agreement(
        y.rows, y.data + k * y.rows, REAL_RO(predicted) + k * y.rows, doubles_or_null(weights));
    const double values[] = {a.rows,
                             a.error,
                             a.absolute_error,
                             a.squared_error,
                             a.error_variance,
                             a.observed_variance,
                             a.predicted_variance,
                             a.covariance};
    for (R_xlen_t m = 0; m < Rf_xlength(result); m++) {
      REAL(VECTOR_ELT(result, m))[k] = values[m];
    }
  }
  UNPROTECT(1);
  return result;
}
