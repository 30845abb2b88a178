/* Lanczos's method needs only a route's products, so all folds run in step. It squares the
 * condition number; a fold that is solved alone takes LAPACK's SVD instead. */
#include "principal.h"

#include <float.h>
#include <math.h>

#include "blas.h"
#include "products.h"
#include "threads.h"

/* Relative to an eigenvalue: the residual that counts as converged, and the most rounding. */
static const double converged_share = 1e-10;
static const double rounding_share = 1e-6;

/* One fold's search. Sample space works on vectors times the roots of the row weights, where
 * the product is symmetric. */
typedef struct {
  double *basis;
  double *roots;
  double *diagonal;
  double *beside; /* beside[m] joins vectors m and m + 1 */
  double *shares;
  double *seeds;
  double largest;
  size_t dimension;
  uint64_t stream;
} search;

typedef struct {
  const route *way;
  batch leaders; /* one problem for each fold */
  search *searches;
  size_t steps;
} search_job;

size_t search_vectors(size_t ncomp, size_t size) { return smaller(size, 8 * ncomp + 200) + 1; }

/* Makes vector `index` orthogonal to the earlier ones; returns its length. */
static double orthogonalize(const search_job *job, const search *own, size_t index) {
  const kernel_table *kernels = job->way->from->ctx->kernels;
  const block earlier = {own->basis, NULL, job->leaders.size, index, job->leaders.stride};
  double *vector = own->basis + index * earlier.stride;
  double squares = kernels->dot(earlier.rows, vector, vector);
  for (double before = INFINITY; squares < before / 2 && squares > 0;) {
    clear(own->shares, index);
    kernels->cross(earlier, vectors(vector, 1, 0), own->shares, 0);
    kernels->product(index, -1, own->shares, NULL, own->shares);
    kernels->combine(earlier, vectors(own->shares, 1, 0), vector, 0);
    before = squares;
    squares = kernels->dot(earlier.rows, vector, vector);
  }
  return sqrt(squares);
}

static bool takes_part(const search_job *job, const fold *part, size_t index) {
  return (job->way->kind->sample_space ? part->weights : part->x_factor)[index] > 0;
}

/* Completes vector `steps`, from an arbitrary one if the search has run dry, and offers it. */
static void offer_vector(const search_job *job, size_t k, double length) {
  const kernel_table *kernels = job->way->from->ctx->kernels;
  const problem *task = &job->leaders.problems[k];
  search *own = &job->searches[k];
  const size_t size = job->leaders.size;
  double *vector = own->basis + job->steps * job->leaders.stride;
  double *in = job->leaders.in + k * job->leaders.stride;
  if (length == 0) {
    for (size_t i = 0; i < size; i++) {
      const double draw = next_uniform(&own->stream) - 0.5;
      vector[i] = takes_part(job, task->fold, i) ? draw : 0;
    }
    length = orthogonalize(job, own, job->steps);
  }
  kernels->product(size, 1 / length, vector, NULL, vector);
  kernels->product(size, 1, vector, own->roots, in);
  before_product(job->way, task, in, in);
}

static void extend_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const search_job *job = data;
  const kernel_table *kernels = job->way->from->ctx->kernels;
  const size_t size = job->leaders.size;
  const size_t stride = job->leaders.stride;
  const size_t m = job->steps - 1;
  for (size_t k = first; k < last; k++) {
    const problem *task = &job->leaders.problems[k];
    search *own = &job->searches[k];
    if (task->state != RUNNING) {
      continue;
    }
    const double *newest = own->basis + m * stride;
    double *next = own->basis + job->steps * stride;
    after_product(job->way, task, job->leaders.in + k * stride, job->leaders.out + k * stride);
    kernels->product(size, 1, job->leaders.out + k * stride, own->roots, next);
    own->diagonal[m] = kernels->dot(size, newest, next);
    own->largest = fmax(own->largest, own->diagonal[m]);
    kernels->add_scaled(size, -own->diagonal[m], newest, next);
    if (m > 0) {
      kernels->add_scaled(size, -own->beside[m - 1], newest - stride, next);
    }
    const double length = job->steps < own->dimension ? orthogonalize(job, own, job->steps) : 0;
    own->beside[m] = length > DBL_EPSILON * own->largest ? length : 0;
    if (job->steps < own->dimension) {
      offer_vector(job, k, own->beside[m]);
    }
  }
}

/* FINISHED once the leading eigenvectors have converged; they then become the seeds. */
static problem_state review(const search_job *job, const problem *task, const search *own) {
  const context *ctx = job->way->from->ctx;
  const size_t m = job->steps;
  const size_t stride = job->leaders.stride;
  double *values = new_doubles(ctx, m);
  double *mixes = new_doubles(ctx, m * m);
  if (!lapack_tridiagonal_eigen(ctx, own->diagonal, own->beside, m, values, mixes)) {
    return INACCURATE;
  }
  const double rounding = DBL_EPSILON * fmax(values[m - 1], task->fold->mean_square);
  for (size_t h = 1; h <= task->limit; h++) {
    const double residual = fabs(own->beside[m - 1] * mixes[m - 1 + (m - h) * m]);
    if (residual > converged_share * values[m - h] + rounding) {
      return RUNNING;
    }
  }
  if (!(rounding < rounding_share * values[m - task->limit])) {
    return INACCURATE;
  }
  for (size_t h = 0; h < task->limit; h++) {
    double *seed = own->seeds + h * stride;
    clear(seed, stride);
    ctx->kernels->combine((block){own->basis, NULL, job->leaders.size, m, stride},
                          vectors(mixes + (m - 1 - h) * m, 1, 0), seed, 0);
    ctx->kernels->product(job->leaders.size, 1, seed, own->roots, seed);
  }
  return FINISHED;
}

static void open_search(const search_job *job, size_t k, size_t room) {
  const context *ctx = job->way->from->ctx;
  const fold *part = job->leaders.problems[k].fold;
  search *own = &job->searches[k];
  own->basis = new_doubles(ctx, room * job->leaders.stride);
  own->diagonal = new_doubles(ctx, 3 * room);
  own->beside = own->diagonal + room;
  own->shares = own->beside + room;
  own->roots = job->way->kind->sample_space ? new_doubles(ctx, job->leaders.size) : NULL;
  for (size_t i = 0; i < job->leaders.size; i++) {
    own->dimension += takes_part(job, part, i);
    if (own->roots) {
      own->roots[i] = sqrt(part->weights[i]);
    }
  }
  offer_vector(job, k, 0);
}

static void search_in_step(route *way, search_job *job) {
  const context *ctx = way->from->ctx;
  const batch *leaders = &job->leaders;
  const size_t ncomp = way->from->opts->ncomp;
  const size_t room = search_vectors(ncomp, leaders->size);
  for (size_t k = 0; k < leaders->count; k++) {
    open_search(job, k, room);
  }
  for (size_t running = leaders->count, due = ncomp + ncomp / 2 + 16; running > 0;) {
    way->kind->apply(way, leaders, 1, leaders->in, leaders->out);
    job->steps++;
    run_parallel(ctx, leaders->count, 16.0 * (double)(running * leaders->size * (job->steps + 10)),
                 extend_range, job);
    const bool is_last = job->steps + 1 == room;
    for (size_t k = 0; k < leaders->count; k++) {
      problem *task = &leaders->problems[k];
      const bool is_spent = is_last || job->steps == job->searches[k].dimension;
      if (task->state == RUNNING && (is_spent || job->steps == due)) {
        const void *mark = ctx->mark();
        task->state = review(job, task, &job->searches[k]);
        task->state = task->state == RUNNING && is_spent ? INACCURATE : task->state;
        running -= task->state != RUNNING;
        ctx->release(mark);
      }
    }
    due += job->steps == due ? due / 3 : 0;
    checkpoint(ctx);
  }
}

static problem_state decompose(const source *from, const problem *task, double *seeds,
                               size_t stride) {
  const context *ctx = from->ctx;
  const block x = from->x.view;
  const fold *part = task->fold;
  double *transposed = new_doubles(ctx, x.cols * part->rows);
  double *cell = transposed;
  for (size_t i = 0; i < x.rows; i++) {
    const double root = sqrt(part->weights[i]);
    for (size_t j = 0; root > 0 && j < x.cols; j++) {
      const double mean = (x.shift ? x.shift[j] : 0) + part->x_offset[j];
      *cell++ = (x.data[i + j * x.stride] - mean) * part->x_factor[j] * root;
    }
  }
  const double *directions = lapack_left_singular_vectors(ctx, transposed, x.cols, part->rows);
  for (size_t h = 0; directions && h < task->limit; h++) {
    copy(directions + h * x.cols, x.cols, seeds + h * stride);
  }
  return directions ? FINISHED : INACCURATE;
}

void find_principal_directions(route *way, const batch *work) {
  const context *ctx = way->from->ctx;
  search_job job = {way, *work, new_array(ctx, work->count, sizeof(search)), 0};
  problem *leaders = job.leaders.problems = new_array(ctx, work->count, sizeof(problem));
  size_t count = 0;
  for (size_t k = 0; k < work->count; k++) {
    const problem *task = &work->problems[k];
    if (task->state == RUNNING && (count == 0 || task->fold != leaders[count - 1].fold)) {
      job.searches[count] = (search){.seeds = new_doubles(ctx, task->limit * work->stride)};
      leaders[count++] = *task;
    }
  }
  job.leaders.count = count;
  if (way->is_last_resort) {
    leaders->state = decompose(way->from, leaders, job.searches->seeds, work->stride);
  } else {
    search_in_step(way, &job);
  }
  for (size_t k = 0, leader = 0; k < work->count; k++) {
    problem *task = &work->problems[k];
    if (task->state == RUNNING) {
      leader += task->fold != leaders[leader].fold;
      task->seeds = job.searches[leader].seeds;
      task->state = leaders[leader].state == FINISHED ? RUNNING : INACCURATE;
    }
  }
}
