/* Entry points that look through the columns and names of a table. There may be 200,000. */
#include <Rversion.h>

#include "ffi.h"

#if R_VERSION < R_Version(4, 5, 0)
#define ANY_ATTRIB(x) (ATTRIB(x) != R_NilValue)
#endif

enum { FEW_NAMES = 16 };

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
  const SEXP *items = DATAPTR_RO(columns);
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
