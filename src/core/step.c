/* With E and F the residual x and y blocks, a component takes the weights w = E'F c,
 * makes its scores orthogonal to the earlier ones, and takes them out of F.
 *
 * Variable space holds E'F, and a score vector X r as its rotation r. Sample space
 * holds F, and weights X'u as u. Either way each vector has a dual that turns a
 * plain dot product into the inner product of scores, and one product with the data
 * for each component supplies whatever is missing. */
#include "step.h"

#include <float.h>
#include <math.h>

#include "rules.h"

/* A second orthogonalisation that still shrinks a vector this much found nothing new. */
static const double vanished_share = 1e-8;

static block leading(const step *at, const double *matrix, size_t count) {
  return (block){matrix, NULL, at->size, count, at->stride};
}

static double *current(const step *at, double *matrix) {
  return matrix + at->task->count * at->stride;
}

static double squared_length(const step *at, const double *vector) {
  return at->kernels->dot(at->size, vector, vector);
}

bool multiplies_scores(const route *way) {
  return !way->kind->sample_space ||
         (way->from->data->q > 1 && way->from->opts->method != METHOD_PCR);
}

void start_problem(const step *at) {
  const fold *part = at->task->fold;
  const block y = at->from->y.view;
  for (size_t k = 0; k < at->q; k++) {
    const size_t column = at->task->variant * at->q + k;
    double *cross = at->cross + k * at->stride;
    if (at->sample_space) {
      const double mean = (y.shift ? y.shift[column] : 0) + part->y_offset[column];
      at->kernels->standardize(at->size, y.data + column * y.stride, mean, 1, cross);
    } else {
      at->kernels->add_scaled(at->size, -part->weight * part->y_offset[column], part->x_offset,
                              cross);
    }
    at->kernels->product(at->size, part->y_factor[column],
                         at->sample_space ? part->weights : part->x_factor, cross, cross);
  }
}

static double residual_size(const step *at) {
  double squares = 0;
  for (size_t k = 0; k < at->q; k++) {
    squares += squared_length(at, at->cross + k * at->stride);
  }
  return sqrt(squares);
}

void before_refresh(const step *at) {
  for (size_t k = 0; k < at->q; k++) {
    before_product(at->way, at->task, at->cross + k * at->stride, at->cross + k * at->stride);
  }
}

void after_refresh(const step *at) {
  for (size_t k = 0; k < at->q; k++) {
    after_product(at->way, at->task, at->cross + k * at->stride, at->cross_image + k * at->stride);
  }
  at->task->fresh_size = at->task->residual_size = residual_size(at);
}

/* vector -= span (tests' vector) over columns `first` to `last` - 1. A companion, if
 * given, loses the same combination of its own span. */
static void project_out(const step *at, const double *span, const double *tests, size_t first,
                        size_t last, double *vector, const double *companion_span,
                        double *companion) {
  const size_t count = last - first;
  const size_t offset = first * at->stride;
  double *shares = at->scratch + at->q;
  clear(shares, count);
  at->kernels->cross(leading(at, tests + offset, count), vectors(vector, 1, 0), shares, 0);
  at->kernels->product(count, -1, shares, NULL, shares);
  at->kernels->combine(leading(at, span + offset, count), vectors(shares, 1, 0), vector, 0);
  if (companion) {
    at->kernels->combine(leading(at, companion_span + offset, count), vectors(shares, 1, 0),
                         companion, 0);
  }
}

/* In exact arithmetic only the last q components overlap a new one, so the first
 * round can stop there, unless the route must be accurate at any cost. Returns
 * false if nothing is left of the vector. */
static bool orthogonalize(const step *at, double *vector, double *origin) {
  const problem *task = at->task;
  const size_t count = task->count;
  if (count == 0) {
    return true;
  }
  const size_t first = at->way->kind->squares_condition ? count - smaller(count, at->q) : 0;
  project_out(at, task->basis, task->duals, first, count, vector, task->origins, origin);
  const double before = squared_length(at, vector);
  project_out(at, task->basis, task->duals, 0, count, vector, task->origins, origin);
  return squared_length(at, vector) > vanished_share * before;
}

static void set_to_mix(const step *at, const double *columns, double *vector) {
  clear(vector, at->size);
  at->kernels->combine(leading(at, columns, at->q), vectors(at->scratch, 1, 0), vector, 0);
}

static problem_state give_up(const route *way) {
  return way->kind->squares_condition ? INACCURATE : FINISHED;
}

/* Puts the next component's direction in the basis, not yet of unit length. */
static problem_state choose_direction(const step *at) {
  problem *task = at->task;
  double *vector = current(at, task->basis);
  double *origin = task->origins ? current(at, task->origins) : NULL;
  const block cross = leading(at, at->cross, at->q);
  if (at->sample_space ? response_spent(at->from, task, cross)
                       : covariance_spent(at->from, task, cross)) {
    return FINISHED;
  }
  task->weight_size = leading_mix(at->kernels, cross, leading(at, at->cross_image, at->q),
                                  at->scratch, at->scratch + at->q);
  if (task->weight_size == 0) {
    return give_up(at->way);
  }
  set_to_mix(at, at->cross_image, vector);
  if (origin) {
    set_to_mix(at, at->cross, origin);
  }
  return orthogonalize(at, vector, origin) ? RUNNING : give_up(at->way);
}

void propose_component(const step *at) {
  problem *task = at->task;
  task->state = choose_direction(at);
  if (task->state != RUNNING) {
    return;
  }
  const double *vector = current(at, task->basis);
  if (at->sample_space) {
    at->kernels->product(at->size, 1, task->fold->weights, vector, current(at, task->duals));
    vector = current(at, task->duals);
  }
  if (multiplies_scores(at->way)) {
    before_product(at->way, task, vector, at->in);
  }
}

void offer_seed(const step *at) {
  problem *task = at->task;
  const double *seed = task->seeds + task->count * at->stride;
  if (!at->sample_space) {
    copy(seed, at->size, current(at, task->basis));
    task->state = orthogonalize(at, current(at, task->basis), NULL) ? RUNNING : give_up(at->way);
    task->weight_size = 1;
    seed = current(at, task->basis);
  }
  before_product(at->way, task, seed, at->in);
}

/* Sample space: the seed's product is the scores of every row, omitted ones too. */
void take_seed(const step *at) {
  problem *task = at->task;
  if (!at->sample_space) {
    return;
  }
  double *scores = current(at, task->basis);
  double *origin = task->origins ? current(at, task->origins) : NULL;
  after_product(at->way, task, at->in, at->out);
  copy(at->out, at->size, scores);
  if (origin) {
    copy(at->in, at->size, origin);
  }
  task->weight_size = sqrt(fabs(at->kernels->dot(at->size, at->in, scores)));
  task->residual_size = sqrt(squared_length(at, at->in));
  task->state = orthogonalize(at, scores, origin) ? RUNNING : give_up(at->way);
  at->kernels->product(at->size, 1, task->fold->weights, scores, current(at, task->duals));
}

/* The accuracy guard and the rank test, for scores with this sum of squares. Variable space
 * has done with `out` by now. */
static problem_state judge(const step *at, double squares) {
  const route *way = at->way;
  if (at->sample_space) {
    const double error = DBL_EPSILON * at->task->fold->mean_square * sqrt((double)at->size) *
                         at->task->residual_size;
    return squares > 0 && error < way->loss_limit * sqrt(squares) ? RUNNING : INACCURATE;
  }
  if (way->kind->squares_condition &&
      !(DBL_EPSILON * score_terms(at->from, at->in, at->out) < way->loss_limit * squares)) {
    return INACCURATE;
  }
  return rank_spent(at->from, at->in, squares, at->out) ? FINISHED : RUNNING;
}

/* SIMPLS takes the x loadings' span out of E'F, where NIPALS takes the scores out of F. */
static void deflate_simpls(const step *at) {
  const problem *task = at->task;
  double *images = task->spans + (at->sample_space ? at->from->opts->ncomp * at->stride : 0);
  double *span = current(at, task->spans);
  double *image = at->sample_space ? current(at, images) : NULL;
  copy(current(at, task->duals), at->size, span);
  if (image) {
    copy(at->out, at->size, image);
  }
  for (int round = 0; round < 2; round++) {
    project_out(at, task->spans, images, 0, task->count, span, images, image);
  }
  const double squares = at->kernels->dot(at->size, span, current(at, images));
  const double inverse = squares > 0 ? 1 / sqrt(squares) : 0;
  at->kernels->product(at->size, inverse, span, NULL, span);
  if (image) {
    at->kernels->product(at->size, inverse, image, NULL, image);
  }
  for (size_t k = 0; k < at->q; k++) {
    project_out(at, task->spans, images, 0, task->count + 1, at->cross + k * at->stride, images,
                image ? at->cross_image + k * at->stride : NULL);
  }
}

static void deflate(const step *at, const double *loadings) {
  for (size_t k = 0; k < at->q; k++) {
    at->kernels->add_scaled(at->size, -loadings[k], current(at, at->task->duals),
                            at->cross + k * at->stride);
    if (at->sample_space && multiplies_scores(at->way)) {
      at->kernels->add_scaled(at->size, -loadings[k], at->out, at->cross_image + k * at->stride);
    }
  }
}

static void rescale(const step *at, double factor) {
  const problem *task = at->task;
  double *const parts[] = {current(at, task->basis), current(at, task->duals),
                           task->origins ? current(at, task->origins) : NULL,
                           at->sample_space && multiplies_scores(at->way) ? at->out : NULL};
  for (size_t k = 0; k < sizeof parts / sizeof parts[0]; k++) {
    if (parts[k]) {
      at->kernels->product(at->size, factor, parts[k], NULL, parts[k]);
    }
  }
}

void accept_component(const step *at) {
  problem *task = at->task;
  const double *vector = current(at, task->basis);
  if (multiplies_scores(at->way)) {
    after_product(at->way, task, at->in, at->out);
  }
  if (!at->sample_space) {
    copy(at->out, at->size, current(at, task->duals));
  }
  const double squares = at->kernels->dot(at->size, vector, current(at, task->duals));
  task->state = judge(at, squares);
  if (task->state != RUNNING) {
    return;
  }
  const double length = sqrt(squares);
  rescale(at, 1 / length);
  task->sizes[task->count] = length / task->weight_size;
  double *loadings = task->loadings + task->count * at->q;
  clear(loadings, at->q);
  at->kernels->cross(leading(at, at->cross, at->q), vectors(vector, 1, 0), loadings, 0);
  if (task->seeds && loading_sign(loadings, at->q) < 0) {
    rescale(at, -1);
    at->kernels->product(at->q, -1, loadings, NULL, loadings);
  }
  if (task->spans) {
    deflate_simpls(at);
  } else {
    deflate(at, loadings);
  }
  if (at->sample_space) {
    task->residual_size = residual_size(at);
  }
  task->state = ++task->count < task->limit ? RUNNING : FINISHED;
}

void finish_singly(const step *at) {
  while (at->task->state == RUNNING) {
    propose_component(at);
    if (at->task->state == RUNNING) {
      at->way->kind->apply_one(at->way, at->task, at->in, at->out, at->thread);
      accept_component(at);
    }
  }
}
