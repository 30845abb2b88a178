/* The entry point that makes a matrix of a table's columns. */
#include "core/threads.h"
#include "ffi.h"

/* Columns are copied a batch at a time, so that short ones are still in the cache. */
enum { BATCH_COLUMNS = 8192 };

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

/* cbind() for double, integer and logical vectors and matrices. `index` numbers `columns` of
 * `row_count` rows, of which `rows` are taken (NULL for all), or if negative, `blocks` that hold
 * just those. NULL if they do not make up `width` columns. */
SEXP ffi_bind_columns(SEXP columns, SEXP index, SEXP row_count, SEXP rows, SEXP blocks,
                      SEXP width) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const R_xlen_t all_columns = Rf_xlength(columns);
  const SEXP *items = DATAPTR_RO(columns);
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
