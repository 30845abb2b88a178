/* The loops that BLAS lacks: products with columns that are centred as they
 * are read, so that x is never copied, and that are safe inside threads. */
#ifndef BRISKPLS_KERNELS_H
#define BRISKPLS_KERNELS_H

#include <stddef.h>
#include <stdint.h>

/* A column-major block. Column j is read as data[, j] - shift[j]; a NULL shift
 * leaves the values as they are. */
typedef struct {
  const double *data;
  const double *shift;
  size_t rows;
  size_t cols;
  size_t stride;
} block;

/* The right-hand side of a product: element (j, v) is at
 * data[j * step + v * stride]. */
typedef struct {
  const double *data;
  size_t count;
  size_t step;
  size_t stride;
} operand;

enum { RELAY_WIDTH = 4 };

/* Rows to turn into columns: row rows[k], less the values at shifts[k], times factors[k]. */
typedef struct {
  size_t *rows;
  const double **shifts;
  double *factors;
  size_t count;
} row_picks;

/* The part amounts * basis' of a block, such as each row's level or trend. It may be empty. */
typedef struct {
  block amounts; /* rows x terms */
  block basis;   /* columns x terms */
} row_trend;

/* Weighted sums of (a - center) and of its square. */
typedef struct {
  double sum;
  double squares;
} deviations;

/* The same over the cells present, with their weight and the number that have any. */
typedef struct {
  deviations sums;
  double weight;
  double rows;
} present_sums;

typedef struct {
  const char *name;
  size_t width; /* doubles in a register */
  size_t strip; /* a few rows that fill whole register tiles */
  /* out (a.rows x z.count) += a z */
  void (*combine)(block a, operand z, double *out, size_t out_stride);
  /* out (a.cols x u.count) += a' u; u.step must be 1 */
  void (*cross)(block a, operand u, double *out, size_t out_stride);
  /* cross() of `next` with u, and combine() of `last` with z, for one vector and RELAY_WIDTH
   * columns each. Doing both at once keeps memory busy while cached columns are added back. */
  void (*relay)(block next, const double *u, double *dots, block last, const double *z,
                double *out);
  /* Column k of out = pick k of a's rows. a's own shift is not used, and `place` is the number of
   * its first column in the picks' shifts. */
  void (*gather)(block a, row_picks picks, size_t place, double *out, size_t out_stride);
  double (*dot)(size_t length, const double *a, const double *b);
  /* out += factor * a */
  void (*add_scaled)(size_t length, double factor, const double *a, double *out);
  /* out = factor * a * b, element by element; b may be NULL and out may be a or b */
  void (*product)(size_t length, double factor, const double *a, const double *b, double *out);
  /* out = (a - center) * factor; out may be a */
  void (*standardize)(size_t length, const double *a, double center, double factor, double *out);
  /* For each row of a less its trend, with the columns times `factors`: out += its squares, and
   * sums += its cells. `factors` and `sums` may be NULL. */
  void (*add_squares)(block a, row_trend trend, const double *factors, double *out, double *sums);
  /* out[i, j] = (a less its trend) * factors[i] + added[j]; out is dense, and `added` may be NULL
   */
  void (*rescale)(block a, row_trend trend, const double *factors, const double *added,
                  double *out);
  /* weights may be NULL */
  deviations (*deviate)(size_t length, const double *a, double center, const double *weights);
  /* Passes over NaN and cells of zero weight. */
  present_sums (*deviate_present)(size_t length, const double *a, double center,
                                  const double *weights);
  /* values = exp(values), held between exp(-200) and 1 */
  void (*decay)(size_t length, double *values);
} kernel_table;

/* The variants that this processor can run, fastest first; NULL past the last. */
const kernel_table *kernel_variant(size_t index);

static inline block dense_block(const double *data, size_t rows, size_t cols) {
  return (block){data, NULL, rows, cols, rows};
}

static inline block block_rows(block a, size_t first, size_t count) {
  return (block){a.data + first, a.shift, count, a.cols, a.stride};
}

static inline block block_cols(block a, size_t first, size_t count) {
  return (block){a.data + first * a.stride, a.shift ? a.shift + first : NULL, a.rows, count,
                 a.stride};
}

static inline double cells_of(block a) { return (double)a.rows * (double)a.cols; }

static inline operand vectors(const double *data, size_t count, size_t stride) {
  return (operand){data, count, 1, stride};
}

/* The operand from its element `first` on. */
static inline operand operand_from(operand z, size_t first) {
  return (operand){z.data + first * z.step, z.count, z.step, z.stride};
}

static inline operand operand_part(operand z, size_t first, size_t count) {
  return (operand){z.data + first * z.stride, count, z.step, z.stride};
}

/* A hint may point past the data, so its address is not made by pointer arithmetic. */
static inline const void *hinted(const double *data, size_t offset) {
  return (const void *)((uintptr_t)data + offset * sizeof(double)); /* NOLINT */
}

static inline __attribute__((always_inline)) void fetch(const double *data, size_t offset) {
  __builtin_prefetch(hinted(data, offset));
}

/* Into the second cache only: the first would have dropped it again before its use. */
static inline __attribute__((always_inline)) void fetch_far(const double *data, size_t offset) {
  __builtin_prefetch(hinted(data, offset), 0, 2);
}

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }

#endif
