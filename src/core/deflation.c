#include "deflation.h"

#include <math.h>

#include "products.h"
#include "rules.h"
#include "threads.h"

/* A row or column whose present cells carry less of a vector than this says nothing of it. */
static const double least_presence = 1e-12;

typedef struct {
  size_t row;
  size_t col;
} cell;

/* The residual x block, with zeros in its missing cells. */
typedef struct {
  const context *ctx;
  double *values;
  block view;
  cell *gaps;
  size_t gap_count;
  double *absent; /* scratch, for each row or column */
} residual;

static residual new_residual(const context *ctx, block x, const double *offset,
                             const double *factor) {
  residual e = {.ctx = ctx, .values = new_doubles(ctx, padded(x.rows) * x.cols)};
  e.view = (block){e.values, NULL, x.rows, x.cols, padded(x.rows)};
  e.absent = new_doubles(ctx, larger(x.rows, x.cols));
  for (size_t j = 0; j < x.cols; j++) {
    double *column = e.values + j * e.view.stride;
    ctx->kernels->standardize(x.rows, x.data + j * x.stride, x.shift ? x.shift[j] : 0, 1, column);
    ctx->kernels->standardize(x.rows, column, offset ? offset[j] : 0, factor[j], column);
    for (size_t i = 0; i < x.rows; i++) {
      e.gap_count += isnan(column[i]) ? 1 : 0;
    }
  }
  e.gaps = new_array(ctx, e.gap_count, sizeof(cell));
  for (size_t j = 0, found = 0; found < e.gap_count; j++) {
    for (size_t i = 0; i < x.rows; i++) {
      if (isnan(e.values[i + j * e.view.stride])) {
        e.values[i + j * e.view.stride] = 0;
        e.gaps[found++] = (cell){i, j};
      }
    }
  }
  return e;
}

/* Divides each of the `count` sums by the share of `total` that its present cells hold. */
static void divide_by_presence(const residual *e, size_t count, double total, double *sums) {
  for (size_t k = 0; k < count; k++) {
    const double present = total - e->absent[k];
    sums[k] = present > least_presence * total ? sums[k] / present : 0;
  }
}

/* The slope of each row on the unit vector `weights`. */
static void regress_rows(const residual *e, const double *weights, double *slopes) {
  multiply(e->ctx, e->view, vectors(weights, 1, e->view.cols), slopes, e->view.rows);
  clear(e->absent, e->view.rows);
  for (size_t k = 0; k < e->gap_count; k++) {
    e->absent[e->gaps[k].row] += weights[e->gaps[k].col] * weights[e->gaps[k].col];
  }
  divide_by_presence(e, e->view.rows, 1, slopes);
}

/* Turns each column's weighted product with `scores` into its slope on them. */
static void products_to_slopes(const residual *e, const double *scores, const double *row_weights,
                               double *slopes) {
  clear(e->absent, e->view.cols);
  for (size_t k = 0; k < e->gap_count; k++) {
    const size_t row = e->gaps[k].row;
    e->absent[e->gaps[k].col] += row_weights[row] * scores[row] * scores[row];
  }
  const double total = e->ctx->kernels->deviate(e->view.rows, scores, 0, row_weights).squares;
  divide_by_presence(e, e->view.cols, total, slopes);
}

typedef struct {
  const residual *e;
  const double *scores;
  const double *loadings;
} deflate_job;

static void deflate_columns(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const deflate_job *job = data;
  const residual *e = job->e;
  for (size_t j = first; j < last; j++) {
    e->ctx->kernels->add_scaled(e->view.rows, -job->loadings[j], job->scores,
                                e->values + j * e->view.stride);
  }
}

static void deflate(const residual *e, const double *scores, const double *loadings) {
  deflate_job job = {e, scores, loadings};
  const double work = 16.0 * (double)e->view.rows * (double)e->view.cols;
  run_parallel(e->ctx, e->view.cols, work, deflate_columns, &job);
  for (size_t k = 0; k < e->gap_count; k++) {
    e->values[e->gaps[k].row + e->gaps[k].col * e->view.stride] = 0;
  }
  checkpoint(e->ctx);
}

void score_incomplete(const context *ctx, block x, const model *fitted, size_t ncomp,
                      double *scores) {
  x.shift = fitted->x_center;
  const residual e = new_residual(ctx, x, NULL, fitted->x_factor);
  for (size_t h = 0; h < ncomp; h++) {
    double *own = scores + h * x.rows;
    regress_rows(&e, fitted->x_weights + h * x.cols, own);
    ctx->kernels->product(x.rows, 1 / fitted->sizes[h], own, NULL, own);
    deflate(&e, own, fitted->x_loadings + h * x.cols);
  }
}

typedef struct {
  const source *from;
  const batch *work;
  residual x;
  residual y;
  double *weighted; /* n x q */
  deflation_extras extras;
} nipals;

/* work->cross = E' W columns */
static block cross_with(const nipals *run, block columns) {
  const context *ctx = run->from->ctx;
  const batch *work = run->work;
  for (size_t k = 0; k < columns.cols; k++) {
    ctx->kernels->product(columns.rows, 1, work->problems->fold->weights,
                          columns.data + k * columns.stride, run->weighted + k * columns.rows);
  }
  clear(work->cross, columns.cols * work->stride);
  add_cross(ctx, run->x.view, vectors(run->weighted, columns.cols, columns.rows), work->cross,
            work->stride);
  return (block){work->cross, NULL, work->size, columns.cols, work->stride};
}

/* The next unit weights; false if no covariance is left. `spare` holds n values. */
static bool find_weights(const nipals *run, double *weights, double *spare) {
  const context *ctx = run->from->ctx;
  const problem *task = run->work->problems;
  const block cross = cross_with(run, run->y.view);
  double *mix = run->work->scratch;
  if (covariance_spent(run->from, task, cross) ||
      leading_mix(ctx->kernels, cross, cross, mix, mix + cross.cols) == 0) {
    return false;
  }
  multiply(ctx, cross, vectors(mix, 1, cross.cols), weights, cross.rows);
  multiply(ctx, run->y.view, vectors(mix, 1, cross.cols), spare, run->y.view.rows);
  products_to_slopes(&run->x, spare, task->fold->weights, weights);
  const double length = sqrt(ctx->kernels->dot(cross.rows, weights, weights));
  ctx->kernels->product(cross.rows, 1 / length, weights, NULL, weights);
  return length > 0;
}

/* The rotation that gives a complete row the same score. */
static void set_rotation(const nipals *run, const double *weights, double length) {
  const kernel_table *kernels = run->from->ctx->kernels;
  const batch *work = run->work;
  const problem *task = work->problems;
  double *rotation = task->basis + task->count * work->stride;
  copy(weights, work->size, rotation);
  for (size_t h = 0; h < task->count; h++) {
    const double share = kernels->dot(work->size, task->duals + h * work->stride, weights);
    kernels->add_scaled(work->size, -share, task->basis + h * work->stride, rotation);
  }
  kernels->product(work->size, 1 / length, rotation, NULL, rotation);
}

static bool add_component(const nipals *run) {
  const kernel_table *kernels = run->from->ctx->kernels;
  const batch *work = run->work;
  const problem *task = work->problems;
  const size_t n = run->x.view.rows;
  const size_t p = work->size;
  const size_t q = run->y.view.cols;
  const size_t h = task->count;
  double *weights = run->extras.weights + h * p;
  double *scores = run->extras.scores + h * n;
  if (!find_weights(run, weights, scores)) {
    return false;
  }
  regress_rows(&run->x, weights, scores);
  const double squares = kernels->deviate(n, scores, 0, task->fold->weights).squares;
  kernels->product(p, 1, task->fold->x_factor, weights, work->in);
  if (rank_spent(run->from, work->in, squares, work->out)) {
    return false;
  }
  task->sizes[h] = sqrt(squares);
  kernels->product(n, 1 / task->sizes[h], scores, NULL, scores);
  set_rotation(run, weights, task->sizes[h]);

  double *x_loadings = task->duals + h * work->stride;
  double *y_loadings = task->loadings + h * q;
  copy(cross_with(run, dense_block(scores, n, 1)).data, p, x_loadings);
  products_to_slopes(&run->x, scores, task->fold->weights, x_loadings);
  run->extras.explained[h] = kernels->dot(p, x_loadings, work->cross);
  clear(y_loadings, q);
  kernels->cross(run->y.view, vectors(run->weighted, 1, n), y_loadings, q);
  deflate(&run->x, scores, x_loadings);
  deflate(&run->y, scores, y_loadings);
  return true;
}

deflation_extras extract_by_deflation(const source *from, batch *work) {
  const context *ctx = from->ctx;
  const dataset *data = from->data;
  const size_t ncomp = from->opts->ncomp;
  problem *task = work->problems;
  const fold *part = task->fold;
  const size_t first = task->variant * data->q;
  const nipals run = {from,
                      work,
                      new_residual(ctx, from->x.view, part->x_offset, part->x_factor),
                      new_residual(ctx, block_cols(from->y.view, first, data->q),
                                   part->y_offset + first, part->y_factor + first),
                      new_doubles(ctx, data->n * data->q),
                      {new_doubles(ctx, data->n * ncomp), new_doubles(ctx, data->p * ncomp),
                       new_doubles(ctx, ncomp)}};
  while (task->count < task->limit && add_component(&run)) {
    task->count++;
  }
  task->state = FINISHED;
  return run.extras;
}
