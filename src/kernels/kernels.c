/* Builds each kernel variant and tells which ones the processor can run. */
#include "kernels.h"

#include <stdint.h>
#include <string.h>

/* MinGW misaligns AVX spills, so Windows keeps the portable variant. */
#if defined(__x86_64__) && !defined(_WIN32)
#define HAS_X86_VARIANTS
#endif

#define WIDEST 8
#define CHAINS ((size_t)4)
#define LONGEST_SPAN 128
#define WRITES_AHEAD 24

/* Processors foresee neither many long columns read side by side, nor the next short one. */
#define LONG_COLUMN 3000
#define SHORT_COLUMN 400

#define UNROLLED _Pragma("GCC unroll 8")

/* Runs CALL(count) with count as a constant, so that a tile stays in registers. */
#define WITH_CONSTANT(count, CALL)                                                                 \
  if ((count) == TILE_B) {                                                                         \
    CALL(TILE_B);                                                                                  \
  } else if ((count) == TILE_B - 1) {                                                              \
    CALL(TILE_B - 1);                                                                              \
  } else if ((count) == TILE_B - 2) {                                                              \
    CALL(TILE_B - 2);                                                                              \
  } else if ((count) == 3) {                                                                       \
    CALL(3);                                                                                       \
  } else if ((count) == 2) {                                                                       \
    CALL(2);                                                                                       \
  } else {                                                                                         \
    CALL(1);                                                                                       \
  }

typedef double two_lanes __attribute__((vector_size(2 * sizeof(double))));
typedef double four_lanes __attribute__((vector_size(4 * sizeof(double))));

static const double zeros_then_ones[2 * WIDEST] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
static const double inverse_factorials[] = {1.0 / 6227020800,
                                            1.0 / 479001600,
                                            1.0 / 39916800,
                                            1.0 / 3628800,
                                            1.0 / 362880,
                                            1.0 / 40320,
                                            1.0 / 5040,
                                            1.0 / 720,
                                            1.0 / 120,
                                            1.0 / 24,
                                            1.0 / 6,
                                            1.0 / 2,
                                            1};
static const double no_shift[LONGEST_SPAN] = {0};

static inline block always_shifted(block a) {
  a.shift = a.shift ? a.shift : no_shift;
  return a;
}

/* Columns read together. Few vectors wait on memory, which follows few streams
 * best; many wait on arithmetic, and a long span saves stores. */
static inline size_t combine_span(block a, operand z) {
  if (a.rows <= 256 && a.stride <= 2 * a.rows) {
    return z.count > 2 ? LONGEST_SPAN : 16;
  }
  return z.count > 24 ? 64 : z.count > 2 ? 16 : 8;
}

/* Rows read together, so that the vectors stay in cache; never leaves a short rest. */
static inline size_t cross_span(size_t rows, operand u) {
  const size_t span = u.count > 32 ? 1024 : 2048;
  return rows < span + span / 2 ? rows : span;
}

static void combine_short(block a, operand z, double *out, size_t out_stride) {
  for (size_t v = 0; v < z.count; v++) {
    for (size_t i = 0; i < a.rows; i++) {
      double sum = 0;
      for (size_t j = 0; j < a.cols; j++) {
        sum += (a.data[i + j * a.stride] - (a.shift ? a.shift[j] : 0)) *
               z.data[j * z.step + v * z.stride];
      }
      out[i + v * out_stride] += sum;
    }
  }
}

static void cross_short(block a, operand u, double *out, size_t out_stride) {
  for (size_t v = 0; v < u.count; v++) {
    for (size_t j = 0; j < a.cols; j++) {
      const double shift = a.shift ? a.shift[j] : 0;
      double sum = 0;
      for (size_t i = 0; i < a.rows; i++) {
        sum += (a.data[i + j * a.stride] - shift) * u.data[i + v * u.stride];
      }
      out[j + v * out_stride] += sum;
    }
  }
}

static inline double detrended_cell(block a, row_trend trend, size_t i, size_t j) {
  double value = a.data[i + j * a.stride];
  for (size_t k = 0; k < trend.basis.cols; k++) {
    value -= trend.amounts.data[i + k * trend.amounts.stride] *
             trend.basis.data[j + k * trend.basis.stride];
  }
  return value;
}

#define NAME(name) name##_portable
#define LABEL "portable"
#define NARROWER(name) name##_short
#define TARGET
#define WIDTH 2
#define TILE_A 3
#define TILE_B 4
#include "variant.h"

#ifdef HAS_X86_VARIANTS
#define NAME(name) name##_avx2
#define LABEL "avx2"
#define NARROWER(name) name##_portable
#define TARGET __attribute__((target("avx2,fma")))
#define WIDTH 4
#define TILE_A 3
#define TILE_B 4
#include "variant.h"

#define NAME(name) name##_avx512
#define LABEL "avx512"
#define NARROWER(name) name##_avx2
#define TARGET __attribute__((target("avx512f,fma")))
#define WIDTH 8
#define TILE_A 4
#define TILE_B 6
#include "variant.h"
#endif

const kernel_table *kernel_variant(size_t index) {
  const kernel_table *usable[3];
  size_t count = 0;
#ifdef HAS_X86_VARIANTS
  if (__builtin_cpu_supports("avx512f")) {
    usable[count++] = &table_avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    usable[count++] = &table_avx2;
  }
#endif
  usable[count++] = &table_portable;
  return index < count ? usable[index] : NULL;
}
