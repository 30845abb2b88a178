/* The kernels that run along one vector. Part of variant.h, whose macros they use. */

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
