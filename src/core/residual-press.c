/* The PRESS behind the residual form of Q2_h. */
#include "criterion.h"

static double *standardized(const context *ctx, block matrix, const double *center,
                            const double *factor) {
  double *values = new_doubles(ctx, matrix.rows * matrix.cols);
  for (size_t j = 0; j < matrix.cols; j++) {
    ctx->kernels->standardize(matrix.rows, matrix.data + j * matrix.stride, center[j], factor[j],
                              values + j * matrix.rows);
  }
  return values;
}

/* The PRESS of one component, in the units of `rest`. */
static engine_status validate_one(const context *ctx, const dataset *rest, const options *opts,
                                  const split *splits, size_t count, size_t repeats,
                                  double *press) {
  const split *last = &splits[count - 1];
  const size_t q = rest->q;
  results fits = {.splits = count, .tested = last->first_test + last->test.count};
  fits.scores = new_zeros(ctx, fits.tested);
  fits.loadings = new_zeros(ctx, q * count);
  fits.means = new_zeros(ctx, q * count);
  fits.extracted = new_array(ctx, count, sizeof(int));
  const options single = {opts->method, false, SCALE_NONE, SCALE_NONE, 1, opts->route};
  const engine_status status =
      run_engine(open_engine(ctx, rest, &single, splits, fits.splits), &fits);
  const errors sums = {press, new_doubles(ctx, 2 * repeats), NULL};
  sum_errors(ctx, rest, splits, &fits, 1, repeats, new_zeros(ctx, q), &sums);
  return status;
}

engine_status residual_press(const context *ctx, const dataset *data, const options *opts,
                             const results *whole, const split *splits, size_t count,
                             size_t repeats, double *press) {
  const model *fit = whole->model;
  const size_t n = data->n;
  double *x = standardized(ctx, dense_block(data->x, n, data->p), fit->x_center, fit->x_factor);
  double *y = standardized(ctx, dense_block(data->y, n, data->q), whole->means, fit->y_factor);
  double *single = new_doubles(ctx, 2 * data->q);
  const dataset rest = {n, data->p, data->q, 1, x, y, data->weights, false, false};
  engine_status status = ENGINE_OK;
  for (size_t h = 0; h < opts->ncomp && status == ENGINE_OK; h++) {
    const void *mark = ctx->mark();
    status = validate_one(ctx, &rest, opts, splits, count, repeats, single);
    ctx->release(mark);
    const double *scores = fit->scores + h * n;
    for (size_t k = 0; k < data->q; k++) {
      const double factor = fit->y_factor[k];
      press[h + 1 + k * (opts->ncomp + 1)] = factor > 0 ? single[2 * k + 1] / factor / factor : 0;
      ctx->kernels->add_scaled(n, -whole->loadings[k + h * data->q] * factor, scores, y + k * n);
    }
    for (size_t j = 0; j < data->p; j++) {
      ctx->kernels->add_scaled(n, -fit->x_loadings[j + h * data->p], scores, x + j * n);
    }
  }
  return status;
}
