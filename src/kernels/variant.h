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

/* out[j] += the total of sum[j][v], for each of a tile's columns. Four share their shuffles. */
INLINE void NAME(add_totals)(const size_t cols, LANES sum[TILE_A][TILE_B], const size_t v,
                             double *out) {
#if TILE_A == 4
  if (cols == TILE_A) {
    LANES pairs[2];
    UNROLLED for (size_t k = 0; k < 2; k++) {
      const LANES a = sum[2 * k][v];
      const LANES b = sum[2 * k + 1][v];
      pairs[k] = (LANES){a[0], b[0], a[2], b[2], a[4], b[4], a[6], b[6]} +
                 (LANES){a[1], b[1], a[3], b[3], a[5], b[5], a[7], b[7]};
    }
    const LANES a = pairs[0];
    const LANES b = pairs[1];
    const LANES all = (LANES){a[0], a[1], b[0], b[1], a[4], a[5], b[4], b[5]} +
                      (LANES){a[2], a[3], b[2], b[3], a[6], a[7], b[6], b[7]};
    four_lanes totals;
    memcpy(&totals, out, sizeof totals);
    totals +=
        (four_lanes){all[0], all[1], all[2], all[3]} + (four_lanes){all[4], all[5], all[6], all[7]};
    memcpy(out, &totals, sizeof totals);
    return;
  }
#endif
  UNROLLED for (size_t j = 0; j < cols; j++) { out[j] += NAME(total)(sum[j][v]); }
}

/* `height` registers of rows by `count` vectors, over all of a's columns. */
INLINE void NAME(combine_tile)(const size_t height, const size_t count, block a, operand z,
                               const LANES *mask, double *out, size_t out_stride) {
  LANES sum[TILE_A][TILE_B] = {{{0}}};
  if (count == TILE_B) {
    UNROLLED for (size_t v = 0; v < count; v++) {
      UNROLLED for (size_t i = 0; i < height * WIDTH; i += WIDEST) {
        fetch(out, v * out_stride + i);
      }
    }
  }
  for (size_t j = 0; j < a.cols; j++) {
    const double *column = a.data + j * a.stride;
    const double shift = a.shift[j];
    if (WIDTH == WIDEST && count > 2 && a.stride > LONG_COLUMN) {
      UNROLLED for (size_t r = 0; r < height; r++) { fetch(column, (height + r) * WIDTH); }
    }
    LANES value[TILE_A];
    UNROLLED for (size_t r = 0; r < height; r++) {
      value[r] = NAME(load)(column + r * WIDTH) - shift;
    }
    UNROLLED for (size_t v = 0; v < count; v++) {
      const double factor = z.data[j * z.step + v * z.stride];
      UNROLLED for (size_t r = 0; r < height; r++) { sum[r][v] += value[r] * factor; }
    }
  }
  UNROLLED for (size_t v = 0; v < count; v++) {
    UNROLLED for (size_t r = 0; r < height; r++) {
      double *to = out + v * out_stride + r * WIDTH;
      NAME(store)(to, NAME(load)(to) + (mask ? sum[r][v] * *mask : sum[r][v]));
    }
  }
}

INLINE void NAME(combine_rows)(const size_t height, block a, operand z, const LANES *mask,
                               double *out, size_t out_stride) {
  for (size_t v = 0; v < z.count; v += TILE_B) {
    const operand part = operand_part(z, v, smaller(TILE_B, z.count - v));
#define TILE(count)                                                                                \
  NAME(combine_tile)(height, count, a, part, mask, out + v * out_stride, out_stride)
    WITH_CONSTANT(part.count, TILE)
#undef TILE
  }
}

static TARGET void NAME(combine)(block a, operand z, double *out, size_t out_stride) {
  if (a.rows < WIDTH) {
    NARROWER(combine)(a, z, out, out_stride);
    return;
  }
  const size_t span = combine_span(a, z);
  const size_t tile_rows = (size_t)TILE_A * WIDTH;
  for (size_t j = 0; j < a.cols; j += span) {
    const block part = always_shifted(block_cols(a, j, smaller(span, a.cols - j)));
    const operand factors = operand_from(z, j);
    size_t i = 0;
    for (; i + tile_rows <= a.rows; i += tile_rows) {
      NAME(combine_rows)
      (TILE_A, block_rows(part, i, tile_rows), factors, NULL, out + i, out_stride);
    }
    for (; i < a.rows; i += WIDTH) {
      const size_t at = smaller(i, a.rows - WIDTH);
      const LANES mask = NAME(last_lanes)(WIDTH - (i - at));
      NAME(combine_rows)(1, block_rows(part, at, WIDTH), factors, &mask, out + at, out_stride);
    }
  }
}

INLINE void NAME(cross_step)(const size_t cols, const size_t count, block a, operand u, size_t i,
                             const LANES *mask, LANES sum[TILE_A][TILE_B]) {
  LANES value[TILE_A];
  UNROLLED for (size_t j = 0; j < cols; j++) {
    value[j] = NAME(load)(a.data + j * a.stride + i) - a.shift[j];
    if (mask) {
      value[j] *= *mask;
    }
  }
  UNROLLED for (size_t v = 0; v < count; v++) {
    const LANES other = NAME(load)(u.data + v * u.stride + i);
    UNROLLED for (size_t j = 0; j < cols; j++) { sum[j][v] += value[j] * other; }
  }
}

/* `cols` columns by `count` vectors, over all of a's rows. */
INLINE void NAME(cross_tile)(const size_t cols, const size_t count, block a, operand u, double *out,
                             size_t out_stride) {
  LANES sum[TILE_A][TILE_B] = {{{0}}};
  size_t i = 0;
  for (; i + WIDTH <= a.rows; i += WIDTH) {
    if (count > 2 && (a.stride <= SHORT_COLUMN || (a.stride == a.rows && u.count == TILE_B))) {
      UNROLLED for (size_t j = 0; j < cols; j++) { fetch(a.data, (j + cols) * a.stride + i); }
    }
    NAME(cross_step)(cols, count, a, u, i, NULL, sum);
  }
  if (i < a.rows) {
    const LANES mask = NAME(last_lanes)(a.rows - i);
    NAME(cross_step)(cols, count, a, u, a.rows - WIDTH, &mask, sum);
  }
  UNROLLED for (size_t v = 0; v < count; v++) {
    NAME(add_totals)(cols, sum, v, out + v * out_stride);
  }
}

INLINE void NAME(cross_cols)(const size_t cols, block a, operand u, double *out,
                             size_t out_stride) {
  for (size_t v = 0; v < u.count; v += TILE_B) {
    const operand part = operand_part(u, v, smaller(TILE_B, u.count - v));
#define TILE(count) NAME(cross_tile)(cols, count, a, part, out + v * out_stride, out_stride)
    WITH_CONSTANT(part.count, TILE)
#undef TILE
  }
}

static TARGET void NAME(cross)(block a, operand u, double *out, size_t out_stride) {
  if (a.rows < WIDTH) {
    NARROWER(cross)(a, u, out, out_stride);
    return;
  }
  for (size_t i = 0, span = 0; i < a.rows; i += span) {
    span = cross_span(a.rows - i, u);
    const block part = block_rows(a, i, span);
    const operand others = operand_from(u, i);
    size_t j = 0;
    for (; j + TILE_A <= a.cols; j += TILE_A) {
      const block tile = always_shifted(block_cols(part, j, TILE_A));
      NAME(cross_cols)(TILE_A, tile, others, out + j, out_stride);
    }
    for (; j < a.cols; j++) {
      NAME(cross_cols)(1, always_shifted(block_cols(part, j, 1)), others, out + j, out_stride);
    }
  }
}

static TARGET void NAME(relay)(block next, const double *u, double *dots, block last,
                               const double *z, double *out) {
  LANES sum[RELAY_WIDTH] = {{0}};
  double shifts[2][RELAY_WIDTH];
  double factors[RELAY_WIDTH];
  memcpy(shifts[0], always_shifted(next).shift, sizeof factors);
  memcpy(shifts[1], always_shifted(last).shift, sizeof factors);
  memcpy(factors, z, sizeof factors);
  size_t i = 0;
  for (; i + WIDTH <= next.rows; i += WIDTH) {
    const LANES other = NAME(load)(u + i);
    LANES added = NAME(load)(out + i);
    UNROLLED for (size_t j = 0; j < RELAY_WIDTH; j++) {
      fetch_far(next.data, (j + RELAY_WIDTH) * next.stride + i);
      sum[j] += (NAME(load)(next.data + j * next.stride + i) - shifts[0][j]) * other;
      added += (NAME(load)(last.data + j * last.stride + i) - shifts[1][j]) * factors[j];
    }
    NAME(store)(out + i, added);
  }
  UNROLLED for (size_t j = 0; j < RELAY_WIDTH; j++) { dots[j] = NAME(total)(sum[j]); }
  for (; i < next.rows; i++) {
    UNROLLED for (size_t j = 0; j < RELAY_WIDTH; j++) {
      dots[j] += (next.data[j * next.stride + i] - shifts[0][j]) * u[i];
      out[i] += (last.data[j * last.stride + i] - shifts[1][j]) * factors[j];
    }
  }
}

static TARGET void NAME(gather)(block a, row_picks picks, size_t place, double *out,
                                size_t out_stride) {
  size_t left = 0;
  for (; left + WIDEST <= a.cols; left += WIDEST) {
    const double *tile = a.data + left * a.stride;
    for (size_t k = 0; k < picks.count; k++) {
      const double *row = tile + picks.rows[k];
      const double *shift = picks.shifts[k] + place + left;
      const double factor = picks.factors[k];
      /* Each pick is written to another page, which no processor would foresee. */
      fetch(out, left + (k + WRITES_AHEAD) * out_stride);
      /* Between them, neighbouring rows ask for every line of the next tile. */
      fetch_far(tile, (WIDEST + picks.rows[k] % WIDEST) * a.stride + picks.rows[k]);
      UNROLLED for (size_t j = 0; j < WIDEST; j += WIDTH) {
        LANES value = {0};
        UNROLLED for (size_t lane = 0; lane < WIDTH; lane++) {
          value[lane] = row[(j + lane) * a.stride];
        }
        NAME(store)(out + left + j + k * out_stride, (value - NAME(load)(shift + j)) * factor);
      }
    }
  }
  for (size_t k = 0; k < picks.count; k++) {
    for (size_t j = left; j < a.cols; j++) {
      const double value = a.data[picks.rows[k] + j * a.stride] - picks.shifts[k][place + j];
      out[j + k * out_stride] = value * picks.factors[k];
    }
  }
}

static TARGET double NAME(dot)(size_t length, const double *a, const double *b) {
  LANES sum[CHAINS] = {{0}};
  size_t i = 0;
  for (; i + CHAINS * WIDTH <= length; i += CHAINS * WIDTH) {
    UNROLLED for (size_t c = 0; c < CHAINS; c++) {
      sum[c] += NAME(load)(a + i + c * WIDTH) * NAME(load)(b + i + c * WIDTH);
    }
  }
  for (; i + WIDTH <= length; i += WIDTH) {
    sum[0] += NAME(load)(a + i) * NAME(load)(b + i);
  }
  double total = NAME(total)((sum[0] + sum[1]) + (sum[2] + sum[3]));
  for (; i < length; i++) {
    total += a[i] * b[i];
  }
  return total;
}

static TARGET void NAME(add_scaled)(size_t length, double factor, const double *a, double *out) {
  size_t i = 0;
  for (; i + WIDTH <= length; i += WIDTH) {
    NAME(store)(out + i, NAME(load)(out + i) + factor * NAME(load)(a + i));
  }
  for (; i < length; i++) {
    out[i] += factor * a[i];
  }
}

static TARGET void NAME(product)(size_t length, double factor, const double *a, const double *b,
                                 double *out) {
  size_t i = 0;
  for (; i + WIDTH <= length; i += WIDTH) {
    const LANES value = factor * NAME(load)(a + i);
    NAME(store)(out + i, b ? value * NAME(load)(b + i) : value);
  }
  for (; i < length; i++) {
    out[i] = factor * a[i] * (b ? b[i] : 1);
  }
}

static TARGET void NAME(standardize)(size_t length, const double *a, double center, double factor,
                                     double *out) {
  size_t i = 0;
  for (; i + WIDTH <= length; i += WIDTH) {
    NAME(store)(out + i, (NAME(load)(a + i) - center) * factor);
  }
  for (; i < length; i++) {
    out[i] = (a[i] - center) * factor;
  }
}

/* The first term is apart from the loop, since it is often the only one. */
INLINE LANES NAME(detrended_lanes)(detrended a, double first_amount, size_t i) {
  LANES value = NAME(load)(a.cells + i);
  if (a.terms.cols > 0) {
    value -= NAME(load)(a.terms.data + i) * first_amount;
  }
  for (size_t k = 1; k < a.terms.cols; k++) {
    value -= NAME(load)(a.terms.data + i + k * a.terms.stride) * a.amounts[k * a.step];
  }
  return value;
}

static TARGET void NAME(add_squares)(detrended a, size_t ahead, double factor, double *out) {
  const double first_amount = a.terms.cols > 0 ? a.amounts[0] : 0;
  size_t i = 0;
  for (; i + WIDTH <= a.terms.rows; i += WIDTH) {
    fetch_far(a.cells, i + ahead);
    const LANES value = NAME(detrended_lanes)(a, first_amount, i) * factor;
    NAME(store)(out + i, NAME(load)(out + i) + value * value);
  }
  for (; i < a.terms.rows; i++) {
    const double value = detrended_cell(a, i) * factor;
    out[i] += value * value;
  }
}

static TARGET void NAME(rescale)(detrended a, const double *factors, double added, double *out) {
  const double first_amount = a.terms.cols > 0 ? a.amounts[0] : 0;
  const size_t rows = a.terms.rows;
  size_t i = 0;
  for (; rows >= WIDTH && i < rows; i += WIDTH) {
    const size_t at = smaller(i, rows - WIDTH);
    const LANES value = NAME(detrended_lanes)(a, first_amount, at);
    NAME(store)(out + at, value * NAME(load)(factors + at) + added);
  }
  for (; i < rows; i++) {
    out[i] = detrended_cell(a, i) * factors[i] + added;
  }
}

INLINE void NAME(deviate_step)(const double *a, double center, const double *weights, size_t i,
                               LANES *sum, LANES *squares) {
  const LANES value = NAME(load)(a + i) - center;
  const LANES weighted = weights ? value * NAME(load)(weights + i) : value;
  *sum += weighted;
  *squares += weighted * value;
}

static TARGET deviations NAME(deviate)(size_t length, const double *a, double center,
                                       const double *weights) {
  LANES sum[2] = {{0}};
  LANES squares[2] = {{0}};
  size_t i = 0;
  for (; i + (size_t)2 * WIDTH <= length; i += (size_t)2 * WIDTH) {
    NAME(deviate_step)(a, center, weights, i, &sum[0], &squares[0]);
    NAME(deviate_step)(a, center, weights, i + WIDTH, &sum[1], &squares[1]);
  }
  if (i + WIDTH <= length) {
    NAME(deviate_step)(a, center, weights, i, &sum[0], &squares[0]);
    i += WIDTH;
  }
  deviations result = {NAME(total)(sum[0] + sum[1]), NAME(total)(squares[0] + squares[1])};
  for (; i < length; i++) {
    const double value = a[i] - center;
    const double weighted = weights ? value * weights[i] : value;
    result.sum += weighted;
    result.squares += weighted * value;
  }
  return result;
}

typedef int64_t NAME(bits) __attribute__((vector_size(WIDTH * sizeof(double))));

INLINE void NAME(present_step)(LANES value, LANES weight, LANES sums[4]) {
  typedef NAME(bits) bits;
  const bits counts = (bits)(value == value) & (bits)(weight > 0); /* NOLINT: false for NaN */
  value = (LANES)((bits)value & counts);
  sums[0] += weight * value;
  sums[1] += weight * value * value;
  sums[2] += (LANES)((bits)weight & counts);
  sums[3] += (LANES)((bits)((LANES){0} + 1) & counts);
}

static TARGET present_sums NAME(deviate_present)(size_t length, const double *a, double center,
                                                 const double *weights) {
  LANES sums[4] = {{0}};
  size_t i = 0;
  for (; i + WIDTH <= length; i += WIDTH) {
    NAME(present_step)
    (NAME(load)(a + i) - center, weights ? NAME(load)(weights + i) : (LANES){0} + 1, sums);
  }
  for (; i < length; i++) {
    NAME(present_step)((LANES){a[i] - center}, (LANES){weights ? weights[i] : 1}, sums);
  }
  return (present_sums){
      {NAME(total)(sums[0]), NAME(total)(sums[1])}, NAME(total)(sums[2]), NAME(total)(sums[3])};
}

/* 2^k exp(r), for the whole number k that leaves |r| at most log(2) / 2. Adding 1.5 * 2^52
 * rounds k into the last bits. */
INLINE LANES NAME(decay_lanes)(LANES value) {
  typedef NAME(bits) bits;
  const LANES least = (LANES){0} - 200;
  const bits is_low = (bits)(value < least);
  value = (LANES)(((bits)value & ~is_low & ~(bits)(value > 0)) | ((bits)least & is_low));
  const LANES shifted = value * 1.4426950408889634 + 0x1.8p52;
  const LANES k = shifted - 0x1.8p52;
  const LANES rest = value - k * 0x1.62e42fee00000p-1 - k * 0x1.a39ef35793c76p-33;
  LANES series = rest * inverse_factorials[0];
  _Pragma("GCC unroll 12") for (size_t term = 1; term < 13; term++) {
    series = (series + inverse_factorials[term]) * rest;
  }
  return (series + 1) * (LANES)((((bits)shifted + 1023) & 2047) << 52);
}

static TARGET void NAME(decay)(size_t length, double *values) {
  size_t i = 0;
  for (; i + WIDTH <= length; i += WIDTH) {
    NAME(store)(values + i, NAME(decay_lanes)(NAME(load)(values + i)));
  }
  for (; i < length; i++) {
    values[i] = NAME(decay_lanes)((LANES){0} + values[i])[0];
  }
}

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
