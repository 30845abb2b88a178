/* X'(X r) straight from x, a panel of rows at a time. It never squares the
 * condition number, so it is where the accuracy guard sends a problem. */
#include "products.h"
#include "route.h"

typedef struct {
  size_t panel; /* rows */
  size_t stride;
  double *scores;
} rows_state;

static double rows_cost(const shape *size) {
  const double cells = size->n * size->p;
  /* The longer the rows, the fewer of them are still in cache for the second product. */
  const double reads = 1.35 + 2.4 * size->p / (size->p + 4900);
  const double weighing = 80 * size->n * size->splits * size->variants;
  const double product =
      reads * batches_cost(size, cells, 1) + weighing + 26 * size->n * size->batches;
  return size->ncomp * product + batches_cost(size, cells, size->q) + weighing * size->q;
}

static void rows_open(route *way, const split *splits, size_t count, size_t folds,
                      size_t problems) {
  (void)splits;
  (void)count;
  (void)folds;
  const dataset *data = way->from->data;
  rows_state *state = new_array(way->from->ctx, 1, sizeof(rows_state));
  /* The second product finds a panel in the last-level cache. */
  const size_t cached_rows = larger(512, smaller(8192, ((size_t)3 << 19U) / data->p));
  const size_t panels = (data->n + cached_rows / 2) / cached_rows;
  state->panel = panels > 1 ? (data->n + panels - 1) / panels : data->n;
  state->stride = padded(state->panel);
  state->scores = new_doubles(way->from->ctx, state->stride * problems * data->q);
  way->state = state;
}

/* out += X' W scores for one panel, with `width` vectors for each problem. */
static void add_weighted(const route *way, const batch *work, size_t width, size_t first,
                         block panel, double *out) {
  const context *ctx = way->from->ctx;
  const rows_state *state = way->state;
  const size_t count = work->count * width;
  for (size_t v = 0; v < count; v++) {
    double *scores = state->scores + v * state->stride;
    const double *weights = work->problems[v / width].fold->weights + first;
    ctx->kernels->product(panel.rows, 1, weights, scores, scores);
  }
  add_cross(ctx, panel, vectors(state->scores, count, state->stride), out, work->stride);
  checkpoint(ctx);
}

static void rows_cross(route *way, batch *work) {
  const rows_state *state = way->state;
  const block x = way->from->x.view;
  const block y = way->from->y.view;
  const size_t q = way->from->data->q;
  clear(work->cross, work->count * q * work->stride);
  for (size_t first = 0; first < x.rows; first += state->panel) {
    const block panel = block_rows(x, first, smaller(state->panel, x.rows - first));
    for (size_t v = 0; v < work->count * q; v++) {
      const size_t column = work->problems[v / q].variant * q + v % q;
      const double shift = y.shift ? y.shift[column] : 0;
      for (size_t i = 0; i < panel.rows; i++) {
        state->scores[i + v * state->stride] = y.data[first + i + column * y.stride] - shift;
      }
    }
    add_weighted(way, work, q, first, panel, work->cross);
  }
}

static void rows_apply(route *way, const batch *work, size_t width, const double *in, double *out) {
  const rows_state *state = way->state;
  const block x = way->from->x.view;
  const operand rotations = vectors(in, work->count * width, work->stride);
  clear(out, rotations.count * work->stride);
  for (size_t first = 0; first < x.rows; first += state->panel) {
    const block panel = block_rows(x, first, smaller(state->panel, x.rows - first));
    multiply(way->from->ctx, panel, rotations, state->scores, state->stride);
    add_weighted(way, work, width, first, panel, out);
  }
}

const route_kind rows_route = {
    .name = "rows",
    .needs_weights = true,
    .cost = rows_cost,
    .open = rows_open,
    .cross = rows_cross,
    .apply = rows_apply,
};
