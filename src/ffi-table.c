/* Entry points that turn the columns of a table into a matrix. A table may have 200,000 of them. */
#include "core/threads.h"
#include "ffi.h"

enum { FEW_NAMES = 16 };

/* A stretch of the result and its source: doubles, or else integers. */
typedef struct {
  const double *doubles;
  const int *integers;
  size_t first;
} piece;

typedef struct {
  const piece *pieces;
  const piece *end; /* its `first` is the number of cells */
  double *out;
  double missing;
} bind_job;

static void bind_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const bind_job *job = data;
  for (const piece *part = job->pieces; part->first < last; part++) {
    if (job->end - part > ITEMS_AHEAD) {
      __builtin_prefetch(part[ITEMS_AHEAD].doubles);
    }
    const size_t begin = larger(first, part->first);
    const size_t end = smaller(last, part[1].first);
    if (part->doubles && begin < end) {
      copy(part->doubles + (begin - part->first), end - begin, job->out + begin);
    }
    for (size_t k = begin; part->integers && k < end; k++) {
      const int value = part->integers[k - part->first];
      job->out[k] = value == NA_INTEGER ? job->missing : value;
    }
  }
}

static piece piece_from(SEXP column, size_t first) {
  const int type = TYPEOF(column);
  return type == REALSXP
             ? (piece){REAL_RO(column), NULL, first}
             : (piece){NULL, type == LGLSXP ? LOGICAL_RO(column) : INTEGER_RO(column), first};
}

/* `pieces` has room for one more than `count`. */
static SEXP bind_pieces(const context *ctx, piece *pieces, size_t count, size_t rows, size_t cols) {
  pieces[count] = (piece){NULL, NULL, rows * cols};
  SEXP result = PROTECT(new_r_matrix(rows, cols));
  bind_job job = {pieces, pieces + count, REAL(result), NA_REAL};
  run_parallel(ctx, rows * cols, 16.0 * (double)(rows * cols), bind_range, &job);
  UNPROTECT(1);
  return result;
}

static SEXP item_at(const SEXP *items, R_xlen_t k, R_xlen_t count) {
  if (k + ITEMS_AHEAD < count) {
    __builtin_prefetch(items[k + ITEMS_AHEAD]);
  }
  return items[k];
}

/* cbind() for a list of double, integer and logical vectors and matrices; NULL if they
 * do not make up `dims`. */
SEXP ffi_bind_columns(SEXP columns, SEXP dims) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const size_t count = (size_t)Rf_xlength(columns);
  piece *pieces = new_array(ctx, count + 1, sizeof(piece));
  const size_t rows = (size_t)INTEGER(dims)[0];
  const size_t cols = (size_t)INTEGER(dims)[1];
  const SEXP *items = count > 0 ? DATAPTR_RO(columns) : NULL;
  size_t cells = 0;
  for (size_t k = 0; k < count; k++) {
    SEXP column = item_at(items, (R_xlen_t)k, (R_xlen_t)count);
    pieces[k] = piece_from(column, cells);
    const size_t length = (size_t)Rf_xlength(column);
    if (length != rows && (size_t)Rf_nrows(column) != rows) {
      return R_NilValue;
    }
    cells += length;
  }
  return cells == rows * cols ? bind_pieces(ctx, pieces, count, rows, cols) : R_NilValue;
}

static bool is_plain(SEXP column) {
  const int type = TYPEOF(column);
  return (type == REALSXP || type == INTSXP || type == LGLSXP) && !Rf_isObject(column) &&
         !Rf_isArray(column);
}

/* For each element of a list: whether it is a plain numeric or logical vector. */
SEXP ffi_is_plain(SEXP columns) {
  const R_xlen_t count = Rf_xlength(columns);
  SEXP result = PROTECT(Rf_allocVector(LGLSXP, count));
  int *flags = LOGICAL(result);
  const SEXP *items = count > 0 ? DATAPTR_RO(columns) : NULL;
  for (R_xlen_t k = 0; k < count; k++) {
    flags[k] = is_plain(item_at(items, k, count));
  }
  UNPROTECT(1);
  return result;
}

/* The matrix of a named list's columns numbered `index`; NULL unless each is a plain vector of that
 * many rows. Without `known_names` it takes a copy of theirs, which data.table changes in place. */
SEXP ffi_bind_plain(SEXP columns, SEXP index, SEXP row_count, SEXP known_names) {
  session call;
  const context *ctx = open_session(&call, R_NilValue);
  const R_xlen_t all = Rf_xlength(columns);
  const size_t count = (size_t)Rf_xlength(index);
  const size_t rows = size_from(row_count);
  const int *numbers = INTEGER_RO(index);
  piece *pieces = new_array(ctx, count + 1, sizeof(piece));
  const SEXP *items = DATAPTR_RO(columns);
  const SEXP *texts = STRING_PTR_RO(PROTECT(Rf_getAttrib(columns, R_NamesSymbol)));
  const bool copies_names = Rf_isNull(known_names);
  SEXP names = PROTECT(copies_names ? Rf_allocVector(STRSXP, (R_xlen_t)count) : known_names);
  for (size_t k = 0; k < count; k++) {
    SEXP column = item_at(items, numbers[k] - 1, all);
    if (!is_plain(column) || (size_t)Rf_xlength(column) != rows) {
      UNPROTECT(2);
      return R_NilValue;
    }
    pieces[k] = piece_from(column, k * rows);
    if (copies_names) {
      SET_STRING_ELT(names, (R_xlen_t)k, item_at(texts, numbers[k] - 1, all));
    }
  }
  SEXP x = PROTECT(bind_pieces(ctx, pieces, count, rows, count));
  SEXP labels = PROTECT(Rf_allocVector(VECSXP, 2));
  SET_VECTOR_ELT(labels, 1, names);
  Rf_setAttrib(x, R_DimNamesSymbol, labels);
  UNPROTECT(4);
  return x;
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
  SEXP room = PROTECT(Rf_allocVector(INTSXP, count));
  int *numbers = INTEGER(room);
  const SEXP *texts = STRING_PTR_RO(names);
  R_xlen_t found = 0;
  for (R_xlen_t k = 0; k < count; k++) {
    for (R_xlen_t w = 0; w < few; w++) {
      if (texts[k] == sought[w]) {
        numbers[found++] = (int)k + 1;
        break;
      }
    }
  }
  SEXP result = Rf_xlengthgets(room, found);
  UNPROTECT(1);
  return result;
}

/* The numbers of the names among which the `wanted` ones stand in order; NULL if they do not. */
SEXP ffi_names_in_order(SEXP names, SEXP wanted) {
  const R_xlen_t count = Rf_xlength(names);
  const R_xlen_t needed = Rf_xlength(wanted);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, needed));
  int *numbers = INTEGER(result);
  const SEXP *texts = STRING_PTR_RO(names);
  const SEXP *sought = STRING_PTR_RO(wanted);
  R_xlen_t found = 0;
  for (R_xlen_t k = 0; k < count && found < needed; k++) {
    numbers[found] = (int)k + 1;
    found += texts[k] == sought[found];
  }
  UNPROTECT(1);
  return found == needed ? result : R_NilValue;
}
