/* Products with the n x n matrix X D^2 X'. Without scaling one matrix serves every
 * fold; with it, each fold builds its own. A kernel matrix is used as it is. */
#include <math.h>

#include "gram.h"
#include "products.h"
#include "route.h"

typedef struct {
  block gram;
  double *values;
  bool ready;
} xxt_state;

static double xxt_cost(const shape *size) {
  if (size->p < size->n) {
    return INFINITY;
  }
  const double builds = size->scaled ? size->splits : 1;
  const double cells = size->n * size->n;
  const double build =
      (0.85 * size->n + 12 + 2 * size->slow_read) * size->n * size->p + 110 * cells;
  shape each = *size; /* what one matrix serves */
  each.splits /= builds;
  each.batches = ceil(size->batches / builds);
  const double start = size->q > 1 ? batches_cost(&each, cells, size->q) : 0;
  return builds * (build + size->ncomp * batches_cost(&each, cells, 1) + start);
}

static void xxt_open(route *way, const split *splits, size_t count, size_t folds, size_t problems) {
  (void)splits;
  (void)count;
  (void)folds;
  (void)problems;
  const dataset *data = way->from->data;
  xxt_state *state = new_array(way->from->ctx, 1, sizeof(xxt_state));
  *state = (xxt_state){dense_block(data->x, data->n, data->n), NULL, data->x_is_kernel};
  if (!data->x_is_kernel) {
    state->values = new_doubles(way->from->ctx, padded(data->n) * data->n);
    state->gram = (block){state->values, NULL, data->n, data->n, padded(data->n)};
  }
  way->state = state;
}

static size_t xxt_load(route *way, const fold *folds, size_t count) {
  xxt_state *state = way->state;
  const column_set *x = &way->from->x;
  if (!state->ready) {
    state->ready = x->scale == SCALE_NONE;
    row_gram(way->from->ctx, x->view, state->ready ? x->factor : folds[0].x_factor, state->values,
             state->gram.stride);
  }
  return state->ready ? count : 1;
}

static void xxt_apply(route *way, const batch *work, size_t width, const double *in, double *out) {
  const xxt_state *state = way->state;
  multiply(way->from->ctx, state->gram, vectors(in, work->count * width, work->stride), out,
           work->stride);
}

const route_kind xxt_route = {
    .name = "xxt",
    .sample_space = true,
    .squares_condition = true,
    .needs_weights = true,
    .cost = xxt_cost,
    .open = xxt_open,
    .load = xxt_load,
    .apply = xxt_apply,
};
