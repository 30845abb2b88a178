/* Entry points that fit models and score rows. */
#include "core/deflation.h"
#include "core/products.h"
#include "ffi.h"

static model add_model(SEXP result, const dataset *data, const options *opts) {
  const char *names[] = {"x_center",    "x_factor",  "y_factor", "rotations",
                         "x_loadings",  "x_weights", "scores",   "sizes",
                         "x_explained", "x_sd",      "y_sd",     ""};
  set_field(result, "components", Rf_mkNamed(VECSXP, names));
  SEXP components = field(result, "components");
  const size_t by_variable[] = {data->p, opts->ncomp};
  add_array(components, "y_factor", 1, &data->q);
  add_array(components, "y_sd", 1, &data->q);
  add_array(components, "rotations", 2, by_variable);
  add_array(components, "scores", 2, (size_t[]){data->n, opts->ncomp});
  add_array(components, "sizes", 1, &opts->ncomp);
  if (!data->x_is_kernel) {
    add_array(components, "x_center", 1, &data->p);
    add_array(components, "x_sd", 1, &data->p);
    add_array(components, "x_factor", 1, &data->p);
    add_array(components, "x_loadings", 2, by_variable);
    add_array(components, "x_explained", 1, &opts->ncomp);
  }
  if (opts->method == METHOD_DEFLATION) {
    add_array(components, "x_weights", 2, by_variable);
  }
  return model_from(components);
}

/* `want` is "scores", or "components", "coefficients" or "x_residuals" to add that element. */
static SEXP run_to_list(engine *run, const dataset *data, const options *opts, results out,
                        SEXP want) {
  static const char *const extras[] = {"components", "coefficients", "x_residuals", "scores", NULL};
  const char *names[] = {"status",       "route",       "rerouted",  "scores",
                         "loadings",     "means",       "extracted", "components",
                         "coefficients", "x_residuals", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  out.scores = add_array(result, "scores", 3, (size_t[]){out.tested, opts->ncomp, data->variants});
  out.loadings = add_array(result, "loadings", 4,
                           (size_t[]){data->q, opts->ncomp, out.splits, data->variants});
  out.means = add_array(result, "means", 3, (size_t[]){data->q, out.splits, data->variants});
  set_field(result, "extracted", Rf_allocMatrix(INTSXP, (int)out.splits, (int)data->variants));
  out.extracted = INTEGER(field(result, "extracted"));
  model fitted;
  const int extra = choice_from(want, extras);
  if (extra == 0) {
    fitted = add_model(result, data, opts);
    out.model = &fitted;
  } else if (extra == 1) {
    out.coefficients =
        add_array(result, "coefficients", 3, (size_t[]){data->p + 1, data->q, out.splits});
  } else if (extra == 2) {
    out.x_residuals = add_array(result, "x_residuals", 2, (size_t[]){out.tested, 1});
  }
  set_field(result, "status", Rf_ScalarInteger((int)run_engine(run, &out)));
  set_field(result, "route", Rf_mkString(out.route));
  set_field(result, "rerouted", Rf_ScalarInteger((int)out.rerouted));
  UNPROTECT(1);
  return result;
}

/* `widen`, unless NULL, is a function that is given each sound run, and returns a higher `ncomp`
 * for the next, or NA. */
SEXP ffi_engine(SEXP x, SEXP y, SEXP weights, SEXP splits, SEXP ncomp, SEXP settings, SEXP want,
                SEXP progress, SEXP widen) {
  session call;
  const context *ctx = open_session(&call, progress);
  dataset data = dataset_from(x, y, weights);
  data.x_is_kernel = !Rf_isNull(field(settings, "kernel"));
  data.is_summary = !Rf_isNull(field(settings, "is_summary"));
  options opts = options_from(settings, ncomp);
  results sizes = {0};
  const split *parts = splits_from(ctx, splits, data.n, &sizes);
  engine *run = open_engine(ctx, &data, &opts, parts, sizes.splits);
  for (;;) {
    SEXP result = PROTECT(run_to_list(run, &data, &opts, sizes, want));
    SEXP question = PROTECT(Rf_lang2(widen, result));
    const bool asks = !Rf_isNull(widen) && Rf_asInteger(field(result, "status")) == ENGINE_OK;
    const int wider = asks ? Rf_asInteger(Rf_eval(question, R_BaseEnv)) : NA_INTEGER;
    UNPROTECT(2);
    if (wider == NA_INTEGER) {
      return result;
    }
    opts.ncomp = (size_t)wider;
  }
}

/* The `center`, `factor` and `sd` that the engine would learn from x with these weights. */
SEXP ffi_column_scales(SEXP x, SEXP weights, SEXP settings) {
  const char *names[] = {"status", "center", "factor", "sd", ""};
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const options opts = options_from(settings, R_NilValue);
  column_set set;
  const bool in_range = describe_columns(ctx, block_from(x), doubles_or_null(weights), opts.center,
                                         opts.scale_x, &set);
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  set_field(result, "status", Rf_ScalarInteger(in_range ? ENGINE_OK : ENGINE_X_OUT_OF_RANGE));
  double *center = add_array(result, "center", 1, &set.view.cols);
  double *factor = add_array(result, "factor", 1, &set.view.cols);
  double *sd = add_array(result, "sd", 1, &set.view.cols);
  for (size_t j = 0; in_range && j < set.view.cols; j++) {
    center[j] = opts.center ? set.origin[j] + set.stats[j].offset : 0;
    factor[j] = set.factor[j] * set.unit;
    sd[j] = standard_deviation(set.stats[j]);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_score_incomplete(SEXP x, SEXP components, SEXP ncomp) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const model fitted = model_from(components);
  const block rows = block_from(x);
  SEXP scores = PROTECT(new_r_matrix(rows.rows, size_from(ncomp)));
  score_incomplete(ctx, rows, &fitted, size_from(ncomp), REAL(scores));
  UNPROTECT(1);
  return scores;
}

/* The slopes on centred x, in its units and y's: predictors x responses. */
SEXP ffi_slopes(SEXP components, SEXP ncomp) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const block all = block_from(field(components, "rotations"));
  const block rotations = block_cols(all, 0, smaller(all.cols, size_from(ncomp)));
  const block loadings = block_from(field(components, "y_loadings"));
  const double *factor = doubles_or_null(field(components, "x_factor"));
  SEXP slopes = PROTECT(new_r_matrix(all.rows, loadings.rows));
  multiply(ctx, rotations, (operand){loadings.data, loadings.rows, loadings.stride, 1},
           REAL(slopes), all.rows);
  for (size_t k = 0; k < loadings.rows; k++) {
    double *own = REAL(slopes) + k * all.rows;
    ctx->kernels->product(all.rows, 1, own, factor, own);
  }
  UNPROTECT(1);
  return slopes;
}
