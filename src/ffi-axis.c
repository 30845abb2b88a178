/* Reads the wavelengths that column names spell, such as "1100", "X1100" or "900 nm". A regular
 * expression would take longer than the preprocessing itself. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/axis.h"
#include "ffi.h"

enum { MOST_DECIMALS = 6 };

/* A name is a prefix of letters, a number and a unit, with at most one separator between each. */
typedef struct {
  const char *prefix;
  size_t prefix_length;
  double value; /* NaN if the name has another form */
  const char *unit;
} label;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_separator(char c) { return c == '.' || c == '_' || c == ' '; }
static bool is_letter(char c) {
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '_';
}

/* Reads the number that `text` begins with, and returns what follows it; `text` if there is none.
 * Long doubles round it as R does. */
static const char *read_number(const char *text, double *value) {
  const char *digits = text + (*text == '-');
  const char *end = digits;
  double whole = 0;
  double divisor = 1;
  for (; is_digit(*end); end++) {
    whole = 10 * whole + (*end - '0');
  }
  if (*end == '.' && is_digit(end[1])) {
    for (end++; is_digit(*end); end++) {
      whole = 10 * whole + (*end - '0');
      divisor *= 10;
    }
  }
  if (end == digits) {
    return text;
  }
  long double number = digits > text ? -whole : whole;
  if ((*end == 'e' || *end == 'E') && is_digit(end[1 + (end[1] == '-' || end[1] == '+')])) {
    char *rest = NULL;
    number *= powl(10, (long double)strtol(end + 1, &rest, 10));
    end = rest;
  }
  *value = (double)(number / divisor);
  return end;
}

static inline label read_label(SEXP name) {
  const char *text = CHAR(name);
  while (*text == ' ') {
    text++;
  }
  label read = {text, 0, NAN, NULL};
  const char *start = text;
  while (is_letter(*start)) {
    start++;
  }
  /* In ".5" the dot belongs to the number. */
  start += is_separator(*start) && (start > text || *read_number(text, &read.value) != '\0');
  const char *end = start > text && *start == '.' ? start : read_number(start, &read.value);
  read.prefix_length = (size_t)(start - text);
  read.unit = end + (is_separator(*end) && !is_digit(end[1]) && end[1] != '.');
  read.value = end > start && *read.unit != '.' ? read.value : NAN;
  return read;
}

static bool has_same_form(label a, label b) {
  return a.prefix_length == b.prefix_length && *a.unit == *b.unit &&
         (a.prefix_length == 0 || memcmp(a.prefix, b.prefix, a.prefix_length) == 0) &&
         (*a.unit == '\0' || strcmp(a.unit, b.unit) == 0);
}

/* Whether the name could hardly be anything but a wavelength. read.csv() adds the X. */
static bool is_wavelength(label name) {
  const bool is_per_cm =
      strncmp(name.unit, "cm", 2) == 0 && name.unit[strlen(name.unit) - 1] == '1';
  return !isnan(name.value) && name.prefix_length == (name.prefix[0] == 'X') &&
         (*name.unit == '\0' || strcmp(name.unit, "nm") == 0 || is_per_cm);
}

/* The coarsest power of ten, from 1 down to 1e-6, of which the values are all multiples. */
static SEXP last_digit(const double *values, size_t count) {
  double scale = 1;
  int decimals = 0;
  for (size_t j = 0; j < count && decimals <= MOST_DECIMALS;) {
    if (fabs(values[j] * scale - rint(values[j] * scale)) < 1e-6) {
      j++;
    } else {
      scale *= 10;
      decimals++;
    }
  }
  return decimals <= MOST_DECIMALS ? Rf_ScalarReal(1 / scale) : R_NilValue;
}

/* Ties are allowed, since instruments round their wavelengths. */
static bool is_monotone(const double *values, size_t count) {
  bool rises = false;
  bool falls = false;
  bool is_finite = isfinite(values[0]) != 0;
  for (size_t j = 1; j < count; j++) {
    rises = rises || values[j] > values[j - 1];
    falls = falls || values[j] < values[j - 1];
    is_finite = is_finite && isfinite(values[j]);
  }
  return is_finite && rises != falls;
}

SEXP ffi_is_monotone(SEXP values) {
  return Rf_ScalarLogical(is_monotone(REAL_RO(values), (size_t)Rf_xlength(values)));
}

SEXP ffi_axis_gaps(SEXP values) {
  session call;
  const size_t count = (size_t)Rf_xlength(values);
  SEXP gaps = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)count));
  const size_t found =
      find_axis_gaps(open_session(&call, R_NilValue), REAL_RO(values), count, INTEGER(gaps));
  gaps = Rf_xlengthgets(gaps, (R_xlen_t)found);
  UNPROTECT(1);
  return gaps;
}

/* `is_wavelength` for each of at least one name. If all have one form, rise or fall, and are not
 * just numbered as V1, V2, ..., also their `axis`: its `values`, `unit` and `rounding`. */
SEXP ffi_read_axis(SEXP names) {
  const char *fields[] = {"axis", "is_wavelength", ""};
  const char *axis_fields[] = {"values", "unit", "rounding", ""};
  const size_t count = (size_t)Rf_xlength(names);
  const SEXP *texts = STRING_PTR_RO(names);
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, fields));
  SEXP axis = PROTECT(Rf_mkNamed(VECSXP, axis_fields));
  set_field(result, "is_wavelength", Rf_allocVector(LGLSXP, (R_xlen_t)count));
  int *flags = LOGICAL(field(result, "is_wavelength"));
  double *values = add_array(axis, "values", 1, &count);
  label first = {"", 0, NAN, ""};
  bool is_uniform = true;
  bool is_numbering = true;
  for (size_t j = 0; j < count; j++) {
    const label name = read_label(item_at(texts, (R_xlen_t)j, (R_xlen_t)count));
    first = j == 0 ? name : first;
    values[j] = name.value;
    flags[j] = is_wavelength(name);
    is_uniform = is_uniform && has_same_form(name, first);
    is_numbering = is_numbering && name.value == (double)(j + 1);
  }
  is_numbering = is_numbering && (first.prefix_length > 0 || *first.unit != '\0');
  if (is_uniform && !is_numbering && is_monotone(values, count)) {
    set_field(axis, "unit", Rf_ScalarString(Rf_mkCharCE(first.unit, Rf_getCharCE(texts[0]))));
    set_field(axis, "rounding", last_digit(values, count));
    set_field(result, "axis", axis);
  }
  UNPROTECT(2);
  return result;
}
