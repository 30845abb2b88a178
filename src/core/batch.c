/* The memory of problems in step. */
#include "principal.h"
#include "recurrence.h"

/* The default validation has at most so many problems. It can resume only if they go together. */
enum { PROBLEMS_PER_THREAD = 48, DEFAULT_PROBLEMS = 101 };

static bool uses_spans(const source *from) {
  return from->opts->method == METHOD_SIMPLS && from->data->q > 1;
}

/* How many of a batch's problems must keep, in sample space, what rotations and coefficients are
 * later made from. The model is always the first. */
static size_t origins_kept(const results *out) {
  return out->coefficients ? SIZE_MAX : out->model != NULL;
}

/* The vectors that one problem holds, origins apart. */
static size_t problem_vectors(const source *from, bool sample_space) {
  const size_t sides = sample_space ? 2 : 1;
  return (2 + (uses_spans(from) ? sides : 0)) * from->opts->ncomp + sides * from->data->q + 2;
}

size_t batch_capacity(const source *from, const route_kind *kind, const results *out,
                      size_t problems) {
  const dataset *data = from->data;
  const size_t size = kind->sample_space ? data->n : data->p;
  const size_t origins = kind->sample_space && origins_kept(out) > 1 ? from->opts->ncomp : 0;
  const size_t cells = (problem_vectors(from, kind->sample_space) + origins) * padded(size) +
                       (data->variants > 1 ? 0 : 2 * data->p + (kind->needs_weights ? data->n : 0));
  const size_t budget = larger(LEAST_BUDGET, data->n * data->p / 3);
  /* On principal axes no matrix is shared, so the problems may as well fit each core's cache. */
  const size_t each = from->spectrum ? PROBLEMS_PER_THREAD / 8 : PROBLEMS_PER_THREAD;
  const bool is_default_size = problems <= DEFAULT_PROBLEMS && !from->spectrum;
  size_t most =
      smaller(budget / cells, is_default_size ? problems : (size_t)from->ctx->threads * each);
  if (from->opts->method == METHOD_PCR) {
    const size_t searches =
        4 * budget / (1 + search_vectors(from->opts->ncomp, size) * padded(size));
    most = smaller(most, larger(1, searches) * data->variants);
  }
  const size_t batches = 1 + (problems - 1) / larger(1, most);
  return from->opts->method == METHOD_DEFLATION ? 1 : 1 + (problems - 1) / larger(1, batches);
}

static double *carve(double **memory, bool wanted, size_t cells) {
  if (!wanted) {
    return NULL;
  }
  *memory += cells;
  return *memory - cells;
}

batch new_batch(const source *from, bool sample_space, const results *out, size_t capacity) {
  const context *ctx = from->ctx;
  const size_t q = from->data->q;
  const size_t ncomp = from->opts->ncomp;
  batch work = {.ncomp = ncomp, .size = sample_space ? from->data->n : from->data->p};
  work.stride = padded(work.size);
  const size_t block_cells = capacity * work.stride;
  const size_t matrix = ncomp * work.stride;
  const size_t origins = sample_space ? smaller(capacity, origins_kept(out)) : 0;
  double *memory =
      new_doubles(ctx, problem_vectors(from, sample_space) * block_cells + origins * matrix);
  work.cross = carve(&memory, true, q * block_cells);
  work.cross_image = sample_space ? carve(&memory, true, q * block_cells) : work.cross;
  work.in = carve(&memory, true, block_cells);
  work.out = carve(&memory, true, block_cells);
  clear(work.cross, (size_t)(memory - work.cross));
  work.scratch_cells = padded(2 * q * q + q + ncomp);
  work.scratch = new_doubles(ctx, (size_t)ctx->threads * work.scratch_cells);
  work.problems = new_array(ctx, capacity, sizeof(problem));
  double *small = new_doubles(ctx, capacity * (q + 1) * ncomp);
  for (size_t k = 0; k < capacity; k++) {
    problem *task = &work.problems[k];
    task->basis = carve(&memory, true, matrix);
    task->duals = carve(&memory, true, matrix);
    task->origins = carve(&memory, k < origins, matrix);
    task->seeds = NULL;
    task->spans = carve(&memory, uses_spans(from), (sample_space ? 2 : 1) * matrix);
    task->loadings = carve(&small, true, q * ncomp);
    task->sizes = carve(&small, true, ncomp);
  }
  return work;
}

void assign_problem(const source *from, problem *task, const fold *part, size_t variant) {
  const size_t rank = part->rows - (size_t)(from->opts->center && part->rows > 0);
  task->fold = part;
  task->variant = variant;
  task->count = 0;
  task->limit = smaller(from->opts->ncomp, smaller(rank, part->live));
  task->state = part->distorted ? INACCURATE : task->limit > 0 ? RUNNING : FINISHED;
}

/* Reporting left variable space's basis multiplied by the fold's factors. */
static void copy_basis(const batch *old, const problem *before, bool sample_space, double *basis) {
  const double *factor = before->fold->x_factor;
  copy(before->basis, before->count * old->stride, basis);
  for (size_t h = 0; !sample_space && h < before->count; h++) {
    for (size_t j = 0; j < old->size; j++) {
      basis[j + h * old->stride] /= factor[j] > 0 ? factor[j] : 1;
    }
  }
}

static void resume_problem(const source *from, bool sample_space, const batch *old,
                           const problem *before, problem *task) {
  const size_t cells = before->count * old->stride;
  copy_basis(old, before, sample_space, task->basis);
  copy(before->duals, cells, task->duals);
  copy(before->origins, task->origins ? cells : 0, task->origins);
  copy(before->spans, task->spans ? cells : 0, task->spans);
  if (task->spans && sample_space) {
    copy(before->spans + old->ncomp * old->stride, cells,
         task->spans + from->opts->ncomp * old->stride);
  }
  copy(before->loadings, before->count * from->data->q, task->loadings);
  copy(before->sizes, before->count, task->sizes);
  task->count = before->count;
  task->fresh_size = before->fresh_size;
  task->residual_size = before->residual_size;
  task->state = task->count == old->ncomp && task->count < task->limit ? RUNNING : FINISHED;
}

batch widened_batch(const source *from, bool sample_space, const results *out, const batch *old) {
  batch work = new_batch(from, sample_space, out, old->count);
  work.count = old->count;
  /* Principal directions are found all at once, so those problems start again. */
  work.is_resumed = from->opts->method != METHOD_PCR;
  for (size_t k = 0; k < old->count; k++) {
    const problem *before = &old->problems[k];
    assign_problem(from, &work.problems[k], before->fold, before->variant);
    if (work.is_resumed) {
      resume_problem(from, sample_space, old, before, &work.problems[k]);
    }
  }
  copy(old->cross, (size_t)(old->in - old->cross), work.cross);
  return work;
}
