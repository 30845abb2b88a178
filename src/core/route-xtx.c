/* Products with the p x p matrix X' W X, built once. A fold's matrix is that total
 * less its omitted rows: subtracted once if they are many, else kept as rows and
 * taken from each product. */
#include <math.h>

#include "products.h"
#include "route.h"
#include "sweep.h"
#include "threads.h"

enum { VECTOR_RUN = 48, SMALL_GRAM = 64 };

typedef struct {
  double *cross; /* p x y's columns */
  double *gram;  /* p x p, or NULL */
  double *rows;  /* or the omitted rows, one in each column */
} xtx_part;

typedef struct {
  const context *ctx;
  size_t p;
  size_t stride;
  size_t responses; /* y's columns, over all variants */
  xtx_part total;   /* without a matrix on principal axes, where it is the source's spectrum */
  bool has_total;
  xtx_part *parts;
  row_list *lists;
  double *pool; /* the parts' memory */
  size_t pool_vectors;
  double *scores; /* for each thread: p x VECTOR_RUN */
} xtx_state;

static bool worth_own_gram(double omitted, double p) { return omitted >= p; }

static double xtx_cost(const shape *size) {
  if (size->p > size->n || size->resampled) {
    return INFINITY;
  }
  const double cells = size->p * size->p;
  const double fold_rows = size->omitted / fmax(1, size->splits - 1);
  const double responses = size->q * size->variants;
  const double gather = size->p * (size->slow_read + 4 * responses);
  const double summed_row = gather + 180 + 0.95 * size->p * (size->p + 32);
  if (worth_own_gram(fold_rows, size->p)) {
    const bool partition = size->variants == 1 && size->omitted == size->n;
    const double rows = partition ? size->n : size->n + size->omitted;
    const double product = pass_cost(size, cells * size->splits, size->variants);
    return rows * summed_row + size->splits * 100 * cells + size->ncomp * product;
  }
  const double product =
      batches_cost(size, cells, 1) + 1.3 * pass_cost(size, size->omitted * size->p, size->variants);
  return size->n * summed_row + size->omitted * 2.3 * gather + 80 * cells + size->ncomp * product;
}

static size_t part_vectors(const xtx_state *state, size_t omitted) {
  return omitted > 0 ? state->responses + smaller(omitted, state->p) : 0;
}

void xtx_open(route *way, const split *splits, size_t count, size_t folds, size_t problems) {
  (void)problems;
  const context *ctx = way->from->ctx;
  const dataset *data = way->from->data;
  xtx_state *state = new_array(ctx, 1, sizeof(xtx_state));
  *state = (xtx_state){ctx, data->p, padded(data->p), data->q * data->variants, .has_total = false};
  size_t largest = 0;
  size_t all = 0;
  for (size_t s = 0; s < count; s++) {
    largest = larger(largest, part_vectors(state, splits[s].omit.count));
    all += part_vectors(state, splits[s].omit.count);
  }
  /* The parts never outgrow x itself. */
  const size_t allowed = larger(largest, data->n + folds * state->responses);
  state->pool_vectors = smaller(smaller(all, folds * largest), allowed);
  state->pool = new_doubles(ctx, state->pool_vectors * state->stride);
  state->total.gram = way->from->spectrum ? NULL : new_zeros(ctx, state->p * state->stride);
  state->total.cross = new_zeros(ctx, state->responses * state->stride);
  state->parts = new_array(ctx, folds, sizeof(xtx_part));
  state->lists = new_array(ctx, folds, sizeof(row_list));
  state->scores = all ? new_doubles(ctx, (size_t)ctx->threads * state->stride * VECTOR_RUN) : NULL;
  way->state = state;
  way->goes_singly = way->from->spectrum || state->p <= SMALL_GRAM;
}

typedef struct {
  const xtx_state *state;
  xtx_part *targets; /* for each lane, one for each list */
  size_t count;
} summing;

static void add_rows(const context *ctx, void *data, size_t lane, size_t list, size_t first,
                     block rows) {
  const summing *sums = data;
  const xtx_state *state = sums->state;
  const xtx_part *part = &sums->targets[list + lane * sums->count];
  const block x = block_rows(rows, 0, state->p);
  const operand y = {rows.data + state->p, state->responses, rows.stride, 1};
  if (gram_uses_blas(ctx, state->p)) {
    ctx->kernels->combine(x, y, part->cross, state->stride);
  } else {
    add_product(ctx, x, y, part->cross, state->stride);
  }
  if (part->gram) {
    add_gram(ctx, x, part->gram, state->stride);
  }
  for (size_t k = 0; part->rows && k < x.cols; k++) {
    copy(x.data + k * x.stride, state->p, part->rows + (first + k) * state->stride);
  }
}

static void add_part(const xtx_state *state, xtx_part part, xtx_part to) {
  const kernel_table *kernels = state->ctx->kernels;
  kernels->add_scaled(part.cross ? state->responses * state->stride : 0, 1, part.cross, to.cross);
  kernels->add_scaled(part.gram ? state->p * state->stride : 0, 1, part.gram, to.gram);
}

static void sum_rows(const route *way, const row_list *lists, size_t count,
                     const xtx_part *targets) {
  const xtx_state *state = way->state;
  const context *ctx = state->ctx;
  const void *mark = ctx->mark();
  const row_source rows = {way->from->x.view, way->from->y.view, way->from->data->weights, NULL};
  size_t cells = 0;
  for (size_t k = 0; k < count; k++) {
    cells += (state->responses + (targets[k].gram ? state->p : 0)) * state->stride;
  }
  const size_t lanes = sweep_lanes(ctx, rows.x, lists, count, cells);
  summing sums = {state, new_array(ctx, lanes * count, sizeof(xtx_part)), count};
  for (size_t k = 0; k < lanes * count; k++) {
    xtx_part *own = &sums.targets[k];
    *own = targets[k % count];
    if (k >= count && own->cross) {
      own->cross = new_zeros(ctx, state->responses * state->stride);
      own->gram = own->gram ? new_zeros(ctx, state->p * state->stride) : NULL;
    }
  }
  sweep_rows(ctx, rows, lists, count, lanes, add_rows, &sums);
  for (size_t k = count; k < lanes * count; k++) {
    add_part(state, sums.targets[k], targets[k % count]);
  }
  ctx->release(mark);
}

/* Whether the parts' matrices hold every row once, and so add up to the total. */
static bool parts_cover_rows(const xtx_state *state, size_t count, size_t n) {
  size_t rows = 0;
  for (size_t f = 0; f < count; f++) {
    rows += state->parts[f].rows ? n + 1 : state->lists[f].count;
  }
  if (rows != n) {
    return false;
  }
  const void *mark = state->ctx->mark();
  double *seen = new_zeros(state->ctx, n);
  for (size_t f = 0; f < count; f++) {
    for (size_t k = 0; k < state->lists[f].count; k++) {
      rows -= seen[row_at(state->lists[f], k)]++ == 0;
    }
  }
  state->ctx->release(mark);
  return rows == 0;
}

static void build_total(const route *way, size_t count) {
  xtx_state *state = way->state;
  const size_t n = way->from->data->n;
  if (parts_cover_rows(state, count, n)) {
    for (size_t f = 0; f < count; f++) {
      add_part(state, state->parts[f], state->total);
    }
  } else {
    sum_rows(way, &(row_list){NULL, n}, 1, &state->total);
  }
  if (state->total.gram) {
    mirror_lower(state->ctx, state->total.gram, state->p, state->stride);
  }
  state->has_total = true;
}

static void take_from_total(const xtx_state *state, const double *total, size_t count,
                            double *part) {
  state->ctx->kernels->add_scaled(count * state->stride, -1, total, part);
  state->ctx->kernels->product(count * state->stride, -1, part, NULL, part);
}

size_t xtx_load(route *way, const fold *folds, size_t count) {
  xtx_state *state = way->state;
  size_t used = 0;
  size_t taken = 0;
  for (; taken < count; taken++) {
    const row_list omit = folds[taken].split->omit;
    const size_t needed = part_vectors(state, omit.count);
    if (used + needed > state->pool_vectors) {
      break;
    }
    double *memory = state->pool + used * state->stride;
    xtx_part *part = &state->parts[taken];
    *part = (xtx_part){needed > 0 ? memory : NULL, NULL, NULL};
    if (needed > 0) {
      const bool own_gram = worth_own_gram((double)omit.count, (double)state->p);
      *(own_gram ? &part->gram : &part->rows) = memory + state->responses * state->stride;
      clear(memory, (own_gram ? needed : state->responses) * state->stride);
    }
    state->lists[taken] = omit;
    used += needed;
  }
  sum_rows(way, state->lists, taken, state->parts);
  if (!state->has_total) {
    build_total(way, taken);
  }
  for (size_t f = 0; f < taken; f++) {
    const xtx_part part = state->parts[f];
    if (part.cross) {
      take_from_total(state, state->total.cross, state->responses, part.cross);
    }
    if (part.gram) {
      take_from_total(state, state->total.gram, state->p, part.gram);
      mirror_lower(state->ctx, part.gram, state->p, state->stride);
    }
  }
  return taken;
}

void xtx_cross(route *way, batch *work) {
  const xtx_state *state = way->state;
  const size_t cells = way->from->data->q * state->stride;
  for (size_t k = 0; k < work->count; k++) {
    const problem *task = &work->problems[k];
    const double *own = state->parts[task->fold - way->folds].cross;
    copy((own ? own : state->total.cross) + task->variant * cells, cells, work->cross + k * cells);
  }
}

typedef struct {
  const route *way;
  const batch *work;
  size_t width;
  operand in;
  double *out;
} correct_job;

static block total_gram(const xtx_state *state) {
  return (block){state->total.gram, NULL, state->p, state->p, state->stride};
}

static void correct_run(const xtx_state *state, const xtx_part *part, size_t omitted, operand in,
                        double *out, size_t thread) {
  const kernel_table *kernels = state->ctx->kernels;
  if (part->gram) {
    clear(out, in.count * in.stride);
    kernels->combine((block){part->gram, NULL, state->p, state->p, state->stride}, in, out,
                     in.stride);
  } else if (part->rows) {
    const block rows = {part->rows, NULL, state->p, omitted, state->stride};
    double *scores = state->scores + thread * state->stride * VECTOR_RUN;
    clear(scores, omitted * in.count);
    kernels->cross(rows, in, scores, omitted);
    kernels->product(omitted * in.count, -1, scores, NULL, scores);
    kernels->combine(rows, vectors(scores, in.count, omitted), out, in.stride);
  }
}

static void correct_vectors(void *data, size_t first, size_t last, size_t thread) {
  const correct_job *job = data;
  const xtx_state *state = job->way->state;
  for (size_t v = first, count = 0; v < last; v += count) {
    const fold *part = job->work->problems[v / job->width].fold;
    count = 1;
    while (count < VECTOR_RUN && v + count < last &&
           job->work->problems[(v + count) / job->width].fold == part) {
      count++;
    }
    correct_run(state, &state->parts[part - job->way->folds], part->split->omit.count,
                operand_part(job->in, v, count), job->out + v * job->in.stride, thread);
  }
}

void xtx_apply(route *way, const batch *work, size_t width, const double *in, double *out) {
  const xtx_state *state = way->state;
  correct_job job = {way, work, width, vectors(in, work->count * width, work->stride), out};
  size_t from_total = 0; /* vectors up to the last one that has no matrix of its own */
  double cost = 0;
  for (size_t k = 0; k < work->count; k++) {
    const fold *part = work->problems[k].fold;
    from_total = state->parts[part - way->folds].gram ? from_total : (k + 1) * width;
    cost += 12.0 * (double)(state->p * smaller(state->p, part->split->omit.count) * width);
  }
  if (state->total.gram) {
    multiply_symmetric(state->ctx, total_gram(state), operand_part(job.in, 0, from_total), out,
                       work->stride);
  }
  for (size_t v = 0; !state->total.gram && v < from_total; v++) {
    state->ctx->kernels->product(state->p, 1, way->from->spectrum, in + v * work->stride,
                                 out + v * work->stride);
  }
  run_parallel(state->ctx, job.in.count, cost, correct_vectors, &job);
}

void xtx_apply_one(const route *way, const problem *task, const double *in, double *out,
                   size_t thread) {
  const xtx_state *state = way->state;
  const xtx_part *part = &state->parts[task->fold - way->folds];
  const operand vector = vectors(in, 1, state->stride);
  if (!state->total.gram) {
    state->ctx->kernels->product(state->p, 1, way->from->spectrum, in, out);
  } else if (!part->gram) {
    clear(out, state->p);
    state->ctx->kernels->combine(total_gram(state), vector, out, 0);
  }
  correct_run(state, part, task->fold->split->omit.count, vector, out, thread);
}

const route_kind xtx_route = {
    .name = "xtx",
    .squares_condition = true,
    .cost = xtx_cost,
    .open = xtx_open,
    .load = xtx_load,
    .cross = xtx_cross,
    .apply = xtx_apply,
    .apply_one = xtx_apply_one,
};
