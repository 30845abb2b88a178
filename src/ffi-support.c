/* Conversions between R's objects and the core's structs. */
#include <R_ext/Memory.h>
#include <R_ext/Utils.h>
#include <string.h>

#include "core/threads.h"
#include "ffi.h"

/* R reclaims this memory after an error or an interrupt too. */
static void *allocate(size_t count, size_t size) { return R_alloc(count, (int)size); }

static void report(void *host, double share_done) {
  session *call = host;
  R_CheckUserInterrupt();
  call->share_done = share_done >= 0 ? share_done : call->share_done;
  const time_t now = time(NULL);
  if (!Rf_isNull(call->progress) && now > call->last_report) {
    call->last_report = now;
    SEXP share = PROTECT(Rf_ScalarReal(call->share_done));
    Rf_eval(PROTECT(Rf_lang2(call->progress, share)), R_BaseEnv);
    UNPROTECT(2);
  }
}

static const kernel_table *kernels_named(SEXP name) {
  for (size_t k = 0; !Rf_isNull(name) && kernel_variant(k); k++) {
    if (strcmp(CHAR(STRING_ELT(name, 0)), kernel_variant(k)->name) == 0) {
      return kernel_variant(k);
    }
  }
  return kernel_variant(0);
}

/* The number that a function of the package returns. */
static int ask_r(const char *function) {
  SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("briskpls"))));
  const int answer = Rf_asInteger(Rf_eval(PROTECT(Rf_lang1(Rf_install(function))), package));
  UNPROTECT(3);
  return answer;
}

static int has_tuned_blas(void) {
  static int answer = -1;
  answer = answer < 0 ? ask_r("has_tuned_blas") : answer;
  return answer;
}

/* The option that lets tests and benchmarks overrule the engine. */
static SEXP tuning_option(void) { return Rf_GetOption1(Rf_install("briskpls.tuning")); }

static double number_or(SEXP value, double usual) {
  return Rf_isNull(value) ? usual : Rf_asReal(value);
}

/* 0 if the user has no wish. R checks one that there is, and words the error. */
static int wanted_threads(void) {
  return Rf_isNull(Rf_GetOption1(Rf_install("briskpls.threads"))) ? 0 : ask_r("thread_option");
}

const context *open_session(session *call, SEXP progress) {
  SEXP tuning = PROTECT(tuning_option());
  call->ctx =
      (context){.allocate = allocate,
                .mark = vmaxget,
                .release = vmaxset,
                .report = report,
                .host = call,
                .kernels = kernels_named(field(tuning, "kernels")),
                .threads = allowed_threads(wanted_threads()),
                .thread_work = number_or(field(tuning, "thread_work"), 1e6),
                .tuned_blas = number_or(field(tuning, "tuned_blas"), has_tuned_blas()) != 0};
  UNPROTECT(1);
  call->progress = progress;
  call->last_report = time(NULL);
  call->share_done = 0;
  return &call->ctx;
}

static R_xlen_t field_index(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(names); k++) {
    if (strcmp(CHAR(STRING_ELT(names, k)), name) == 0) {
      return k;
    }
  }
  return -1;
}

SEXP field(SEXP list, const char *name) {
  const R_xlen_t index = field_index(list, name);
  return index < 0 ? R_NilValue : VECTOR_ELT(list, index);
}

void set_field(SEXP list, const char *name, SEXP value) {
  PROTECT(value);
  SET_VECTOR_ELT(list, field_index(list, name), value);
  UNPROTECT(1);
}

double *doubles_or_null(SEXP values) { return Rf_isNull(values) ? NULL : REAL(values); }

size_t size_from(SEXP number) { return (size_t)Rf_asReal(number); }

/* REAL_RO() leaves alone a matrix that R has only wrapped to give it new names. */
block block_from(SEXP matrix) {
  return dense_block(REAL_RO(matrix), (size_t)Rf_nrows(matrix), (size_t)Rf_ncols(matrix));
}

int choice_from(SEXP string, const char *const *choices) {
  int index = 0;
  while (choices[index + 1] && strcmp(CHAR(STRING_ELT(string, 0)), choices[index]) != 0) {
    index++;
  }
  return index;
}

SEXP new_r_array(size_t rank, const size_t *dims) {
  size_t cells = 1;
  SEXP dim = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)rank));
  for (size_t k = 0; k < rank; k++) {
    INTEGER(dim)[k] = (int)dims[k];
    cells *= dims[k];
  }
  SEXP array = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)cells));
  prefer_large_pages(REAL(array), cells * sizeof(double));
  if (rank > 1) {
    Rf_setAttrib(array, R_DimSymbol, dim);
  }
  UNPROTECT(2);
  return array;
}

SEXP new_r_matrix(size_t rows, size_t cols) { return new_r_array(2, (size_t[]){rows, cols}); }

double *add_array(SEXP list, const char *name, size_t rank, const size_t *dims) {
  set_field(list, name, new_r_array(rank, dims));
  SEXP array = field(list, name);
  clear(REAL(array), (size_t)Rf_xlength(array));
  return REAL(array);
}

dataset dataset_from(SEXP x, SEXP y, SEXP weights) {
  const block responses = block_from(y);
  const block predictors = Rf_isNull(x) ? dense_block(NULL, 0, 0) : block_from(x);
  return (dataset){.n = responses.rows,
                   .p = predictors.cols,
                   .q = responses.cols,
                   .variants = (size_t)Rf_xlength(y) / (responses.rows * responses.cols),
                   .x = predictors.data,
                   .y = responses.data,
                   .weights = doubles_or_null(weights)};
}

options options_from(SEXP settings, SEXP ncomp) {
  static const char *const methods[] = {"auto", "nipals", "simpls", "pcr", NULL};
  static const char *const scalings[] = {"none", "unit", "pareto", NULL};
  SEXP route = field(tuning_option(), "route");
  return (options){.method = (method)choice_from(field(settings, "method"), methods),
                   .center = Rf_asLogical(field(settings, "center")),
                   .scale_x = (scaling)choice_from(field(settings, "scale"), scalings),
                   .scale_y = (scaling)choice_from(field(settings, "scale_y"), scalings),
                   .ncomp = Rf_isNull(ncomp) ? 0 : size_from(ncomp),
                   .route = Rf_isNull(route) ? NULL : CHAR(STRING_ELT(route, 0))};
}

model model_from(SEXP components) {
  return (model){.x_center = doubles_or_null(field(components, "x_center")),
                 .x_factor = doubles_or_null(field(components, "x_factor")),
                 .x_sd = doubles_or_null(field(components, "x_sd")),
                 .y_sd = doubles_or_null(field(components, "y_sd")),
                 .y_factor = doubles_or_null(field(components, "y_factor")),
                 .rotations = doubles_or_null(field(components, "rotations")),
                 .x_loadings = doubles_or_null(field(components, "x_loadings")),
                 .x_weights = doubles_or_null(field(components, "x_weights")),
                 .scores = doubles_or_null(field(components, "scores")),
                 .sizes = doubles_or_null(field(components, "sizes")),
                 .x_explained = doubles_or_null(field(components, "x_explained"))};
}

static const int *rows_from_zero(const context *ctx, SEXP rows) {
  const size_t count = (size_t)Rf_xlength(rows);
  const int *from_one = INTEGER_RO(rows);
  int *from_zero = new_array(ctx, count, sizeof(int));
  for (size_t k = 0; k < count; k++) {
    from_zero[k] = from_one[k] - 1;
  }
  return from_zero;
}

const split *splits_from(const context *ctx, SEXP splits, size_t n, results *fits) {
  const int *omit = rows_from_zero(ctx, field(splits, "omit"));
  const int *test = rows_from_zero(ctx, field(splits, "test"));
  const int *omit_sizes = INTEGER_RO(field(splits, "omit_sizes"));
  const int *test_sizes = INTEGER_RO(field(splits, "test_sizes"));
  SEXP counts = field(splits, "counts");
  fits->splits = (size_t)Rf_xlength(field(splits, "test_sizes"));
  fits->tested = 0;
  split *parts = new_array(ctx, fits->splits, sizeof(split));
  for (size_t s = 0; s < fits->splits; s++) {
    parts[s] = (split){.omit = {omit, (size_t)omit_sizes[s]},
                       .test = {test + fits->tested, (size_t)test_sizes[s]},
                       .counts = Rf_isNull(counts) ? NULL : INTEGER_RO(counts) + s * n,
                       .index = s,
                       .first_test = fits->tested};
    omit += omit_sizes[s];
    fits->tested += (size_t)test_sizes[s];
  }
  return parts;
}
