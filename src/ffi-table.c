/* Entry points that find the columns of a table and make a matrix of them. There may be 200,000. */
#include <Rversion.h>

#include "core/threads.h"
#include "ffi.h"

#if R_VERSION < R_Version(4, 5, 0)
#define ANY_ATTRIB(x) (ATTRIB(x) != R_NilValue)
#endif

/* Columns are copied a batch at a time, so that short ones are still in the cache. */
enum { FEW_NAMES = 16, BATCH_COLUMNS = 8192 };

/* The source of one column of the result. */
typedef struct {
  const void *cells;
  bool is_double; /* or else int */
  bool has_all_rows;
} source;

typedef struct {
  source *sources;
  size_t count;
  const int *picked; /* the rows to take, from 1, where a source has all; or NULL */
  size_t rows;
  double *out;
  double missing;
} batch;

static void copy_stretch(const batch *job, size_t column, size_t first, size_t last) {
  const source from = job->sources[column];
  const int *picked = from.has_all_rows ? job->picked : NULL;
  const double *doubles = from.cells;
  const int *integers = from.cells;
  double *out = job->out + column * job->rows;
  if (!from.is_double) {
    for (size_t i = first; i < last; i++) {
      const int value = integers[picked ? (size_t)picked[i] - 1 : i];
      out[i] = value == NA_INTEGER ? job->missing : value;
    }
  } else if (picked) {
    for (size_t i = first; i < last; i++) {
      out[i] = doubles[picked[i] - 1];
    }
  } else {
    copy(doubles + first, last - first, out + first);
  }
}

static void copy_cells(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const batch *job = data;
  for (size_t column = first / job->rows; column * job->rows < last; column++) {
    if (column + ITEMS_AHEAD < job->count) {
      __builtin_prefetch(job->sources[column + ITEMS_AHEAD].cells);
    }
    const size_t start = column * job->rows;
    copy_stretch(job, column, larger(first, start) - start, smaller(last - start, job->rows));
  }
}

static void copy_batch(const context *ctx, batch *job) {
  const size_t cells = job->count * job->rows;
  if (cells > 0) {
    run_parallel(ctx, cells, 16.0 * (double)cells, copy_cells, job);
    job->out += cells;
  }
  job->count = 0;
}

/* Queues each of the `width` columns of a numeric or logical vector or matrix. */
static void add_sources(const context *ctx, batch *job, SEXP values, size_t height, size_t width,
                        bool has_all_rows) {
  const bool is_double = TYPEOF(values) == REALSXP;
  const char *cells = DATAPTR_RO(values);
  const size_t stride = height * (is_double ? sizeof(double) : sizeof(int));
  for (size_t j = 0; j < width; j++) {
    job->sources[job->count++] = (source){cells + j * stride, is_double, has_all_rows};
    if (job->count == BATCH_COLUMNS) {
      copy_batch(ctx, job);
    }
  }
}

static SEXP item_at(const SEXP *items, R_xlen_t k, R_xlen_t count) {
  if (k + ITEMS_AHEAD < count) {
    __builtin_prefetch(items[k + ITEMS_AHEAD]);
  }
  return items[k];
}

/* cbind() for double, integer and logical vectors and matrices. `index` numbers `columns` of
 * `row_count` rows, of which `rows` are taken (NULL for all), or if negative, `blocks` that hold
 * just those. NULL if they do not make up `width` columns. */
SEXP ffi_bind_columns(SEXP columns, SEXP index, SEXP row_count, SEXP rows, SEXP blocks,
                      SEXP width) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const R_xlen_t all_columns = Rf_xlength(columns);
  const SEXP *items = all_columns > 0 ? DATAPTR_RO(columns) : NULL;
  const R_xlen_t count = Rf_xlength(index);
  const int *numbers = INTEGER_RO(index);
  const size_t all_rows = size_from(row_count);
  size_t unfilled = size_from(width);
  batch job = {.sources = new_array(ctx, smaller(unfilled, BATCH_COLUMNS), sizeof(source)),
               .picked = Rf_isNull(rows) ? NULL : INTEGER_RO(rows),
               .rows = Rf_isNull(rows) ? all_rows : (size_t)Rf_xlength(rows),
               .missing = NA_REAL};
  for (size_t i = 0; job.picked && i < job.rows; i++) {
    if (job.picked[i] < 1 || (size_t)job.picked[i] > all_rows) {
      Rf_error("row number out of range");
    }
  }
  SEXP result = PROTECT(new_r_matrix(job.rows, unfilled));
  job.out = REAL(result);
  for (R_xlen_t k = 0; k < count; k++) {
    const bool is_block = numbers[k] < 0;
    SEXP values = is_block ? VECTOR_ELT(blocks, -numbers[k] - 1)
                           : item_at(items, numbers[k] - 1, all_columns);
    const size_t height = is_block ? job.rows : all_rows;
    const size_t length = (size_t)XLENGTH(values);
    const bool is_one = height > 0 && length == height;
    const size_t across = is_one ? 1 : (size_t)Rf_ncols(values);
    if (across * height != length || across > unfilled) {
      UNPROTECT(1);
      return R_NilValue;
    }
    unfilled -= across;
    add_sources(ctx, &job, values, height, across, !is_block);
  }
  copy_batch(ctx, &job);
  UNPROTECT(1);
  return unfilled == 0 ? result : R_NilValue;
}

/* Positions found so far. They are mostly few, so their room grows as needed. */
typedef struct {
  int *numbers;
  long count;
  long room;
} finds;

static void add_find(finds *found, R_xlen_t position) {
  if (found->count == found->room) {
    found->room = 2 * found->room + FEW_NAMES;
    found->numbers =
        (int *)S_realloc((char *)found->numbers, found->room, found->count, sizeof(int));
  }
  found->numbers[found->count++] = (int)position + 1;
}

static SEXP r_positions(const finds *found) {
  SEXP result = Rf_allocVector(INTSXP, found->count);
  int *numbers = INTEGER(result);
  for (long k = 0; k < found->count; k++) {
    numbers[k] = found->numbers[k];
  }
  return result;
}

typedef bool column_test(SEXP column);

/* The places in `index` of the columns that pass the test. */
static inline SEXP places_where(column_test *test, SEXP columns, SEXP index) {
  const R_xlen_t all_columns = Rf_xlength(columns);
  const SEXP *items = all_columns > 0 ? DATAPTR_RO(columns) : NULL;
  const R_xlen_t count = Rf_xlength(index);
  const int *numbers = INTEGER_RO(index);
  finds found = {NULL, 0, 0};
  for (R_xlen_t k = 0; k < count; k++) {
    if (test(item_at(items, numbers[k] - 1, all_columns))) {
      add_find(&found, k);
    }
  }
  return r_positions(&found);
}

static bool inherits_any(SEXP object, const char *const *classes) {
  while (*classes && !Rf_inherits(object, *classes)) {
    classes++;
  }
  return *classes != NULL;
}

static bool is_special(SEXP column) {
  static const char *const not_as_stored[] = {"factor",  "integer64", "difftime", "Date",
                                              "POSIXct", "units",     NULL};
  const int type = TYPEOF(column);
  return (type != REALSXP && type != INTSXP && type != LGLSXP) ||
         (ANY_ATTRIB(column) && (Rf_isArray(column) || inherits_any(column, not_as_stored)));
}

static bool is_blank(SEXP column) {
  if (TYPEOF(column) != LGLSXP) {
    return false;
  }
  const int *cells = LOGICAL_RO(column);
  R_xlen_t left = XLENGTH(column);
  while (left > 0 && cells[left - 1] == NA_LOGICAL) {
    left--;
  }
  return left == 0;
}

/* Columns other than numeric or logical vectors whose cells can be taken as they are stored. */
SEXP ffi_special_columns(SEXP columns, SEXP index) {
  return places_where(is_special, columns, index);
}

/* Logical columns that hold nothing but NA. */
SEXP ffi_blank_columns(SEXP columns, SEXP index) { return places_where(is_blank, columns, index); }

/* `names[index]`, with "" for numbers past the end, in two thirds of the time. */
SEXP ffi_names_at(SEXP names, SEXP index) {
  const R_xlen_t all_names = Rf_xlength(names);
  const SEXP *texts = STRING_PTR_RO(names);
  const R_xlen_t count = Rf_xlength(index);
  const int *numbers = INTEGER_RO(index);
  SEXP result = PROTECT(Rf_allocVector(STRSXP, count));
  for (R_xlen_t k = 0; k < count; k++) {
    if (numbers[k] <= all_names) {
      SET_STRING_ELT(result, k, item_at(texts, numbers[k] - 1, all_names));
    }
  }
  UNPROTECT(1);
  return result;
}

static bool is_ascii(const char *text) {
  while (*text != '\0' && (unsigned char)*text < 128) {
    text++;
  }
  return *text == '\0';
}

/* The numbers of the names that are wanted; NULL unless those are a few ASCII strings. R holds one
 * copy of each such string, so it is found by its address, without reading any name. */
SEXP ffi_which_among(SEXP names, SEXP wanted) {
  const R_xlen_t count = Rf_xlength(names);
  const R_xlen_t few = Rf_xlength(wanted);
  const SEXP *sought = STRING_PTR_RO(wanted);
  for (R_xlen_t w = 0; w < few; w++) {
    if (few > FEW_NAMES || !is_ascii(CHAR(sought[w]))) {
      return R_NilValue;
    }
  }
  const SEXP *texts = STRING_PTR_RO(names);
  finds found = {NULL, 0, 0};
  for (R_xlen_t k = 0; k < count; k++) {
    for (R_xlen_t w = 0; w < few; w++) {
      if (texts[k] == sought[w]) {
        add_find(&found, k);
        break;
      }
    }
  }
  return r_positions(&found);
}

/* The numbers of the names to skip so as to leave the `wanted` ones; NULL if these do not stand
 * among them in order. */
SEXP ffi_names_to_skip(SEXP names, SEXP wanted) {
  const R_xlen_t count = Rf_xlength(names);
  const R_xlen_t needed = Rf_xlength(wanted);
  const SEXP *texts = STRING_PTR_RO(names);
  const SEXP *sought = STRING_PTR_RO(wanted);
  finds skipped = {NULL, 0, 0};
  R_xlen_t found = 0;
  for (R_xlen_t k = 0; k < count; k++) {
    if (found < needed && texts[k] == sought[found]) {
      found++;
    } else {
      add_find(&skipped, k);
    }
  }
  return found == needed ? r_positions(&skipped) : R_NilValue;
}
