/* One variant of the kernels. kernels.c includes this once for each instruction
 * set, having defined NAME(), NARROWER() (for fewer rows than fill a register), LABEL, TARGET,
 * WIDTH (doubles in a register) and the register tile, TILE_A (at most 4) by TILE_B (4 or 6).
 *
 * A length that is no multiple of WIDTH ends with one overlapping register,
 * whose repeated lanes are masked out. */

typedef double NAME(lanes) __attribute__((vector_size(WIDTH * sizeof(double))));
#define LANES NAME(lanes)
#define INLINE static inline __attribute__((always_inline)) TARGET

INLINE LANES NAME(load)(const double *from) {
  LANES value;
  memcpy(&value, from, sizeof value);
  return value;
}

INLINE void NAME(store)(double *to, LANES value) { memcpy(to, &value, sizeof value); }

/* Ones in the last `fresh` lanes, zeros before them. */
INLINE LANES NAME(last_lanes)(size_t fresh) {
  return NAME(load)(zeros_then_ones + WIDEST - WIDTH + fresh);
}

INLINE double NAME(total)(LANES value) {
#if WIDTH == 8
  const four_lanes half = (four_lanes){value[0], value[1], value[2], value[3]} +
                          (four_lanes){value[4], value[5], value[6], value[7]};
#else
  const LANES half = value;
#endif
#if WIDTH > 2
  const two_lanes pair = (two_lanes){half[0], half[1]} + (two_lanes){half[2], half[3]};
#else
  const two_lanes pair = half;
#endif
  return pair[0] + pair[1];
}

#include "variant-blocks.h"
#include "variant-vectors.h"

static const kernel_table NAME(table) = {
    .name = LABEL,
    .width = WIDTH,
    .strip = (size_t)TILE_A * WIDEST,
    .combine = NAME(combine),
    .cross = NAME(cross),
    .relay = NAME(relay),
    .gather = NAME(gather),
    .dot = NAME(dot),
    .add_scaled = NAME(add_scaled),
    .product = NAME(product),
    .standardize = NAME(standardize),
    .add_squares = NAME(add_squares),
    .rescale = NAME(rescale),
    .deviate = NAME(deviate),
    .deviate_present = NAME(deviate_present),
    .decay = NAME(decay),
};

#undef LANES
#undef INLINE
#undef NAME
#undef NARROWER
#undef LABEL
#undef TARGET
#undef WIDTH
#undef TILE_A
#undef TILE_B
