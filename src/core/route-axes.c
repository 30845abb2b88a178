/* The shortcut for many small folds, as in leave-one-out. Without scaling, no prediction changes
 * if x is turned to its principal axes. There X'X is diagonal, so a fold's product is a diagonal
 * matrix less a few rows, and costs a few passes over one vector. */
#include <math.h>

#include "blas.h"
#include "gram.h"
#include "products.h"
#include "route.h"
#include "sweep.h"

/* An axis with less than this share of the largest one's variance has few sound digits. */
static const double lost_share = 1e-12;

/* LAPACK cannot be interrupted, and takes several seconds at this size. */
static const double most_axes = 5000;
static const double small_copy = 2e6;

static double axes_cost(const shape *size) {
  const double axes = fmin(size->n, size->p);
  /* The turned rows must be few, or no larger than a few cross-products. */
  const bool fits = axes <= most_axes && size->n * axes <= fmax(small_copy, 4 * axes * axes);
  if (!size->may_turn || !fits || size->omitted == 0 || size->most_omitted >= axes / 2) {
    return INFINITY;
  }
  const double cells = size->n * size->p;
  const double turn = cells * ((size->n > size->p ? 3 : 1) * axes + 100);
  const double eigen = 1e6 + axes * axes * (8300 + (size->tuned_blas ? 4 : 160) * axes);
  const double whole = size->ncomp * pass_cost(size, cells, 2 * size->variants);
  const double rows = size->omitted * axes * (180 + 26 * size->ncomp * size->variants);
  return turn + eigen + whole + rows;
}

static void add_rows(const context *ctx, void *gram, size_t lane, size_t list, size_t first,
                     block rows) {
  (void)lane;
  (void)list;
  (void)first;
  add_gram(ctx, rows, gram, padded(rows.rows));
}

/* The smaller of X'X and XX', for the columns that vary and in units of `x->unit`. */
static double *smaller_gram(const context *ctx, const column_set *x, size_t size) {
  const size_t stride = padded(size);
  double *gram = new_zeros(ctx, size * stride);
  if (size == x->view.rows) {
    row_gram(ctx, x->view, x->factor, gram, stride);
    return gram;
  }
  const row_source rows = {x->view, dense_block(NULL, 0, 0), NULL, NULL};
  sweep_rows(ctx, rows, &(row_list){NULL, x->view.rows}, 1, 1, add_rows, gram);
  for (size_t j = 0; j < size; j++) {
    ctx->kernels->product(size, x->factor[j], x->factor, gram + j * stride, gram + j * stride);
  }
  return gram;
}

/* The rows' coordinates on the axes, from the eigenvectors of smaller_gram(), which it spoils. */
static block coordinates(const context *ctx, const column_set *x, size_t size,
                         const double *spectrum, double *eigenvectors) {
  const size_t n = x->view.rows;
  const size_t stride = padded(size);
  for (size_t j = 0; j < size; j++) {
    double *vector = eigenvectors + j * stride;
    ctx->kernels->product(size, size == n ? sqrt(spectrum[j]) : 1, vector,
                          size == n ? NULL : x->factor, vector);
  }
  if (size == n) {
    return (block){eigenvectors, NULL, n, size, stride};
  }
  double *values = new_doubles(ctx, padded(n) * size);
  multiply(ctx, x->view, vectors(eigenvectors, size, stride), values, padded(n));
  return (block){values, NULL, n, size, padded(n)};
}

bool turn_to_axes(const source *from, source *turned) {
  const context *ctx = from->ctx;
  const bool center = from->opts->center;
  const size_t size = smaller(from->data->n, from->data->p);
  double *spectrum = new_doubles(ctx, size);
  double *gram = smaller_gram(ctx, &from->x, size);
  if (!lapack_symmetric_eigen(ctx, gram, size, padded(size), spectrum)) {
    return false;
  }
  const double largest = spectrum[size - 1];
  size_t lost = 0;
  for (size_t j = 0; j < size; j++) {
    lost += spectrum[j] < lost_share * largest;
    spectrum[j] = fmax(0, spectrum[j]);
  }
  const block rows = coordinates(ctx, &from->x, size, spectrum, gram);
  dataset *data = new_array(ctx, 1, sizeof(dataset));
  *data = *from->data;
  data->p = size;
  data->x = NULL;
  /* Centring takes one dimension from the rows. */
  const bool lost_axes = lost > (size_t)(center && size == data->n);
  *turned = (source){ctx, data, from->opts, .y = from->y, spectrum, lost_axes};
  if (!describe_columns(ctx, rows, NULL, center, SCALE_NONE, &turned->x)) {
    return false;
  }
  /* Every axis has the rounding error of the longest, which is what the rules must judge by. */
  for (size_t j = 0; j < size; j++) {
    turned->x.norm[j] = sqrt(largest);
  }
  return true;
}

const route_kind axes_route = {
    .name = "axes",
    .squares_condition = true,
    .cost = axes_cost,
    .open = xtx_open,
    .load = xtx_load,
    .cross = xtx_cross,
    .apply = xtx_apply,
    .apply_one = xtx_apply_one,
};
