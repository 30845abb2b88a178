#include "deflation.h"

#include <math.h>

#include "products.h"
#include "rules.h"

void score_incomplete(const context *ctx, block x, const model *fitted, size_t ncomp,
                      double *scores) {
  x.shift = fitted->x_center;
  const residual e = new_residual(ctx, x);
  residual_pass plan = {.source = x, .factor = fitted->x_factor};
  for (size_t h = 0; h < ncomp; h++) {
    double *own = scores + h * x.rows;
    plan.weights = fitted->x_weights + h * x.cols;
    plan.row_slopes = own;
    run_pass(&e, &plan);
    ctx->kernels->product(x.rows, 1 / fitted->sizes[h], own, NULL, own);
    plan = (residual_pass){.scores = own, .loadings = fitted->x_loadings + h * x.cols};
  }
}

typedef struct {
  const source *from;
  const batch *work;
  const residual *x;
  residual y;
  double *weighted; /* n x (q + 2): the y residual, then the scores, then the mixed response */
  double *mixed;    /* n */
  deflation_extras extras;
} nipals;

/* Its weighted values go in column `place` of run->weighted. */
static regressor new_regressor(const nipals *run, const double *values, size_t place) {
  const kernel_table *kernels = run->from->ctx->kernels;
  const size_t n = run->y.view.rows;
  double *weighted = run->weighted + place * n;
  kernels->product(n, 1, run->work->problems->fold->weights, values, weighted);
  return (regressor){values, weighted, kernels->dot(n, values, weighted)};
}

/* Adds the stages that give component h its weights and scores, at any length. */
static void plan_scores(const nipals *run, size_t h, const regressor *response,
                        const double *products, residual_pass *plan) {
  plan->weights_on = response;
  plan->weight_products = products;
  plan->weights = run->extras.weights + h * run->x->view.cols;
  plan->row_slopes = run->extras.scores + h * run->x->view.rows;
}

/* Runs a plan that leaves x ready for component h, and in the same pass sets work->cross. One
 * response needs no mixing, so that pass finds the component too. */
static void advance(const nipals *run, size_t h, residual_pass plan) {
  const block y = run->y.view;
  regressor response = {0};
  for (size_t k = 0; k < y.cols; k++) {
    response = new_regressor(run, y.data + k * y.stride, k);
  }
  plan.responses = vectors(run->weighted, y.cols, y.rows);
  plan.cross = run->work->cross;
  plan.cross_stride = run->work->stride;
  if (y.cols == 1) {
    plan_scores(run, h, &response, plan.cross, &plan);
  }
  run_pass(run->x, &plan);
}

/* Sets the next unit weights and their scores; false if no covariance is left. */
static bool find_scores(const nipals *run, double *weights, double *scores) {
  const context *ctx = run->from->ctx;
  const batch *work = run->work;
  const block y = run->y.view;
  const block cross = {work->cross, NULL, work->size, y.cols, work->stride};
  double *mix = work->scratch;
  if (covariance_spent(run->from, work->problems, cross) ||
      leading_mix(ctx->kernels, cross, cross, mix, mix + y.cols) == 0) {
    return false;
  }
  if (y.cols > 1) {
    multiply(ctx, cross, vectors(mix, 1, y.cols), weights, cross.rows);
    multiply(ctx, y, vectors(mix, 1, y.cols), run->mixed, y.rows);
    const regressor response = new_regressor(run, run->mixed, y.cols + 1);
    residual_pass plan = {0};
    plan_scores(run, work->problems->count, &response, weights, &plan);
    run_pass(run->x, &plan);
  }
  const double length = sqrt(ctx->kernels->dot(cross.rows, weights, weights));
  ctx->kernels->product(cross.rows, 1 / length, weights, NULL, weights);
  ctx->kernels->product(y.rows, length, scores, NULL, scores);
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
  const size_t n = run->y.view.rows;
  const size_t p = work->size;
  const size_t q = run->y.view.cols;
  const size_t h = task->count;
  double *weights = run->extras.weights + h * p;
  double *scores = run->extras.scores + h * n;
  if (!find_scores(run, weights, scores)) {
    return false;
  }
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
  const regressor on_scores = new_regressor(run, scores, q);
  clear(y_loadings, q);
  kernels->cross(run->y.view, vectors(on_scores.weighted, 1, n), y_loadings, q);
  residual_pass plan = {.loadings_on = &on_scores, .products = work->out, .loadings = x_loadings};
  if (h + 1 < task->limit) {
    run_pass(&run->y, &(residual_pass){.scores = scores, .loadings = y_loadings});
    plan.scores = scores;
    advance(run, h + 1, plan);
  } else {
    run_pass(run->x, &plan);
  }
  run->extras.explained[h] = kernels->dot(p, x_loadings, plan.products);
  return true;
}

deflation_extras extract_by_deflation(const source *from, batch *work, const residual *x) {
  const context *ctx = from->ctx;
  const dataset *data = from->data;
  const size_t ncomp = from->opts->ncomp;
  problem *task = work->problems;
  const fold *part = task->fold;
  const size_t first = task->variant * data->q;
  const block y = block_cols(from->y.view, first, data->q);
  const nipals run = {from,
                      work,
                      x,
                      new_residual(ctx, y),
                      new_doubles(ctx, data->n * (data->q + 2)),
                      new_doubles(ctx, data->n),
                      {new_doubles(ctx, data->n * ncomp), new_doubles(ctx, data->p * ncomp),
                       new_doubles(ctx, ncomp)}};
  if (task->limit > 0) {
    run_pass(&run.y, &(residual_pass){.source = y,
                                      .offset = part->y_offset + first,
                                      .factor = part->y_factor + first});
    advance(&run, 0,
            (residual_pass){
                .source = from->x.view, .offset = part->x_offset, .factor = part->x_factor});
  }
  while (task->count < task->limit && add_component(&run)) {
    task->count++;
  }
  task->state = FINISHED;
  return run.extras;
}
