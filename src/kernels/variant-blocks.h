/* The kernels that read a block of columns. Part of variant.h, whose macros they use. */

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

/* The first term is apart from the loop, since it is often the only one. */
INLINE LANES NAME(detrended_lanes)(block a, row_trend trend, double first_term, size_t i,
                                   size_t j) {
  LANES value = NAME(load)(a.data + i + j * a.stride);
  if (trend.basis.cols > 0) {
    value -= NAME(load)(trend.amounts.data + i) * first_term;
  }
  for (size_t k = 1; k < trend.basis.cols; k++) {
    value -= NAME(load)(trend.amounts.data + i + k * trend.amounts.stride) *
             trend.basis.data[j + k * trend.basis.stride];
  }
  return value;
}

static TARGET void NAME(add_squares)(block a, row_trend trend, const double *factors, double *out,
                                     double *sums) {
  for (size_t j = 0; j < a.cols; j++) {
    const double first_term = trend.basis.cols > 0 ? trend.basis.data[j] : 0;
    const double factor = factors ? factors[j] : 1;
    size_t i = 0;
    for (; i + WIDTH <= a.rows; i += WIDTH) {
      fetch_far(a.data, i + (j + 2) * a.stride);
      const LANES value = NAME(detrended_lanes)(a, trend, first_term, i, j) * factor;
      NAME(store)(out + i, NAME(load)(out + i) + value * value);
      if (sums) {
        NAME(store)(sums + i, NAME(load)(sums + i) + value);
      }
    }
    for (; i < a.rows; i++) {
      const double value = detrended_cell(a, trend, i, j) * factor;
      out[i] += value * value;
      if (sums) {
        sums[i] += value;
      }
    }
  }
}

static TARGET void NAME(rescale)(block a, row_trend trend, const double *factors,
                                 const double *added, double *out) {
  for (size_t j = 0; j < a.cols; j++, out += a.rows) {
    const double first_term = trend.basis.cols > 0 ? trend.basis.data[j] : 0;
    const double level = added ? added[j] : 0;
    size_t i = 0;
    for (; a.rows >= WIDTH && i < a.rows; i += WIDTH) {
      const size_t at = smaller(i, a.rows - WIDTH);
      const LANES value = NAME(detrended_lanes)(a, trend, first_term, at, j);
      NAME(store)(out + at, value * NAME(load)(factors + at) + level);
    }
    for (; i < a.rows; i++) {
      out[i] = detrended_cell(a, trend, i, j) * factors[i] + level;
    }
  }
}
