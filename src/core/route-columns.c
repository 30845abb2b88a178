/* X D^2 (X'u) straight from x in one pass: a few columns are multiplied by the
 * vectors, then added back while they are still in cache. */
#include <math.h>

#include "route.h"
#include "threads.h"

enum { MOST_VECTORS = 96, FEWEST_RELAY_ROWS = 128, WIDEST_PANEL = 128, PANEL_CELLS = 49152 };

typedef struct {
  size_t panel;    /* columns */
  size_t capacity; /* vectors */
  double *weights; /* for each thread: panel x capacity */
  double *sums;    /* for each thread: its share of the products */
} columns_state;

typedef struct {
  const route *way;
  const batch *work;
  size_t width;
  size_t first_vector;
  operand in;
} pass_job;

static double columns_cost(const shape *size) {
  /* Sample space holds three vectors of n for each component, which must stay small beside x. */
  if (size->p < size->n && size->p < 16 * size->ncomp) {
    return INFINITY;
  }
  const double problems = size->splits * size->variants;
  const double cells = size->n * size->p;
  const double start = size->q > 1 ? 1.1 * batches_cost(size, cells, 2 * size->q) : 0;
  /* Every panel reads all the vectors, which is slow once they outgrow the core's cache, and
   * slower still once a few columns do. */
  const bool spills = problems > 1 && size->n * problems / size->batches > 4e4;
  const double spill = size->n > 6e4 ? 1.15 : spills ? 0.95 : 0.8;
  return size->ncomp * (spill * batches_cost(size, cells, 2) + 80 * size->p * problems) + start;
}

static void columns_open(route *way, const split *splits, size_t count, size_t folds,
                         size_t problems) {
  (void)splits;
  (void)count;
  (void)folds;
  const context *ctx = way->from->ctx;
  const dataset *data = way->from->data;
  columns_state *state = new_array(ctx, 1, sizeof(columns_state));
  state->capacity = smaller(MOST_VECTORS, problems * data->q);
  state->panel = smaller(WIDEST_PANEL, larger(2, PANEL_CELLS / 12 / data->n) * 12);
  state->weights = new_doubles(ctx, (size_t)ctx->threads * WIDEST_PANEL * state->capacity);
  state->sums = new_doubles(ctx, (size_t)ctx->threads * padded(data->n) * state->capacity);
  way->state = state;
}

/* One vector waits on memory, so its two products overlap. Returns the first column not done. */
static size_t relay_columns(const pass_job *job, size_t first, size_t last, double *sums) {
  const kernel_table *kernels = job->way->from->ctx->kernels;
  const block x = job->way->from->x.view;
  const double *factor = job->work->problems[job->first_vector / job->width].fold->x_factor;
  double weights[RELAY_WIDTH] = {0};
  block previous = block_cols(x, first, RELAY_WIDTH);
  for (; first + RELAY_WIDTH <= last; first += RELAY_WIDTH) {
    double dots[RELAY_WIDTH];
    kernels->relay(block_cols(x, first, RELAY_WIDTH), job->in.data, dots, previous, weights, sums);
    for (size_t j = 0; j < RELAY_WIDTH; j++) {
      weights[j] = dots[j] * factor[first + j] * factor[first + j];
    }
    previous = block_cols(x, first, RELAY_WIDTH);
  }
  kernels->combine(previous, vectors(weights, 1, 0), sums, 0);
  return first;
}

static void pass_columns(void *data, size_t first, size_t last, size_t thread) {
  const pass_job *job = data;
  const kernel_table *kernels = job->way->from->ctx->kernels;
  const columns_state *state = job->way->state;
  const size_t count = job->in.count;
  double *weights = state->weights + thread * WIDEST_PANEL * state->capacity;
  double *sums = state->sums + thread * job->work->stride * state->capacity;
  clear(sums, count * job->work->stride);
  if (count == 1 && last - first >= RELAY_WIDTH && job->work->size >= FEWEST_RELAY_ROWS) {
    first = relay_columns(job, first, last, sums);
  }
  for (size_t left = first; left < last; left += state->panel) {
    const block panel =
        block_cols(job->way->from->x.view, left, smaller(state->panel, last - left));
    clear(weights, count * state->panel);
    kernels->cross(panel, job->in, weights, state->panel);
    for (size_t v = 0; v < count; v++) {
      const fold *part = job->work->problems[(job->first_vector + v) / job->width].fold;
      double *own = weights + v * state->panel;
      kernels->product(panel.cols, 1, part->x_factor + left, own, own);
      kernels->product(panel.cols, 1, part->x_factor + left, own, own);
    }
    kernels->combine(panel, vectors(weights, count, state->panel), sums, job->work->stride);
  }
}

static void columns_apply(route *way, const batch *work, size_t width, const double *in,
                          double *out) {
  const context *ctx = way->from->ctx;
  const columns_state *state = way->state;
  const block x = way->from->x.view;
  const operand all = vectors(in, work->count * width, work->stride);
  for (size_t v = 0; v < all.count; v += state->capacity) {
    pass_job job = {way, work, width, v,
                    operand_part(all, v, smaller(state->capacity, all.count - v))};
    const double cost = 4.0 * (double)x.rows * (double)x.cols * (double)(job.in.count + 2);
    const size_t threads = run_parallel(ctx, x.cols, cost, pass_columns, &job);
    const size_t cells = job.in.count * work->stride;
    copy(state->sums, cells, out + v * work->stride);
    for (size_t thread = 1; thread < threads; thread++) {
      const double *sums = state->sums + thread * work->stride * state->capacity;
      ctx->kernels->add_scaled(cells, 1, sums, out + v * work->stride);
    }
    checkpoint(ctx);
  }
}

const route_kind columns_route = {
    .name = "columns",
    .sample_space = true,
    .squares_condition = true,
    .needs_weights = true,
    .cost = columns_cost,
    .open = columns_open,
    .apply = columns_apply,
};
