/* The memory of problems in step. */
#include "recurrence.h"

static bool uses_spans(const source *from) {
  return from->opts->method == METHOD_SIMPLS && from->data->q > 1;
}

static size_t own_matrices(const source *from, bool sample_space, bool with_origins) {
  const size_t spans = sample_space ? 2 : 1;
  return 2 + (size_t)(sample_space && with_origins) + (uses_spans(from) ? spans : 0);
}

size_t problem_vectors(const source *from, bool sample_space, bool with_origins) {
  return own_matrices(from, sample_space, with_origins) * from->opts->ncomp +
         (sample_space ? 2 : 1) * from->data->q + 2;
}

static double *carve(double **memory, bool wanted, size_t cells) {
  if (!wanted) {
    return NULL;
  }
  *memory += cells;
  return *memory - cells;
}

batch new_batch(const source *from, bool sample_space, bool with_origins, size_t capacity) {
  const context *ctx = from->ctx;
  const size_t q = from->data->q;
  const size_t ncomp = from->opts->ncomp;
  batch work = {.size = sample_space ? from->data->n : from->data->p};
  work.stride = padded(work.size);
  const size_t block_cells = capacity * work.stride;
  const size_t matrix = ncomp * work.stride;
  double *memory =
      new_doubles(ctx, problem_vectors(from, sample_space, with_origins) * block_cells);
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
    task->origins = carve(&memory, sample_space && with_origins, matrix);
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
