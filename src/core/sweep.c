#include "sweep.h"

#include <math.h>
#include <string.h>

#include "products.h"
#include "threads.h"

enum { COLUMN_TILE = 8, BUFFER_CELLS = 1048576, FEWEST_ROWS = 64, MOST_ROWS = 4096 };

/* Consecutive entries of one list, waiting in the buffer. */
typedef struct {
  size_t list;
  size_t first;
  size_t count;
} run;

typedef struct {
  row_source from;
  size_t stride;
  size_t capacity;
  size_t filled;
  size_t *rows;
  const double **shifts; /* of each buffered row */
  double *roots;
  double *common_shifts;
  double *buffer;
  run *runs;
  size_t run_count;
} sweep;

static inline void gather_tile(const sweep *job, block from, size_t width, size_t place) {
  for (size_t k = 0; k < job->filled; k++) {
    const double *row = from.data + job->rows[k];
    const double *shift = job->shifts[k] + place;
    const double root = job->roots[k];
    double values[COLUMN_TILE];
    _Pragma("GCC unroll 8") for (size_t j = 0; j < width; j++) {
      values[j] = (row[j * from.stride] - shift[j]) * root;
    }
    memcpy(job->buffer + place + k * job->stride, values, width * sizeof(double));
  }
}

static size_t tiles_of(block matrix) { return (matrix.cols + COLUMN_TILE - 1) / COLUMN_TILE; }

static void gather_tiles(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const sweep *job = data;
  const size_t x_tiles = tiles_of(job->from.x);
  for (size_t tile = first; tile < last; tile++) {
    const bool in_x = tile < x_tiles;
    const block matrix = in_x ? job->from.x : job->from.y;
    const size_t left = (in_x ? tile : tile - x_tiles) * COLUMN_TILE;
    const block part = block_cols(matrix, left, smaller(COLUMN_TILE, matrix.cols - left));
    const size_t place = left + (in_x ? 0 : job->from.x.cols);
    if (part.cols == COLUMN_TILE) {
      gather_tile(job, part, COLUMN_TILE, place);
    } else {
      gather_tile(job, part, part.cols, place);
    }
  }
}

static void flush(const context *ctx, sweep *job, row_visitor *visit, void *state) {
  const size_t width = job->from.x.cols + job->from.y.cols;
  const double work = work_beside_gram(ctx, 40.0 * (double)width * (double)job->filled);
  run_parallel(ctx, tiles_of(job->from.x) + tiles_of(job->from.y), work, gather_tiles, job);
  const double *rows = job->buffer;
  for (size_t k = 0; k < job->run_count; k++) {
    const run part = job->runs[k];
    visit(state, part.list, part.first, (block){rows, NULL, width, part.count, job->stride});
    rows += part.count * job->stride;
  }
  job->filled = job->run_count = 0;
  checkpoint(ctx);
}

/* Buffers the list's next rows that lie before `end`, as far as there is room. */
static size_t take_rows(sweep *job, row_list list, size_t index, size_t next, size_t end) {
  size_t count = 0;
  for (; next + count < list.count && job->filled < job->capacity; count++) {
    const size_t row = row_at(list, next + count);
    if (row >= end) {
      break;
    }
    job->rows[job->filled] = row;
    job->shifts[job->filled] =
        job->from.origins ? job->from.origins + index * (job->from.x.cols + job->from.y.cols)
                          : job->common_shifts;
    job->roots[job->filled++] = job->from.weights ? sqrt(job->from.weights[row]) : 1;
  }
  if (count > 0) {
    job->runs[job->run_count++] = (run){index, next, count};
  }
  return count;
}

void sweep_rows(const context *ctx, row_source from, const row_list *lists, size_t count,
                row_visitor *visit, void *state) {
  size_t entries = 0;
  for (size_t k = 0; k < count; k++) {
    entries += lists[k].count;
  }
  if (entries == 0) {
    return;
  }
  const void *mark = ctx->mark();
  sweep job = {.from = from, .stride = padded(from.x.cols + from.y.cols)};
  job.capacity =
      smaller(entries, larger(FEWEST_ROWS, smaller(MOST_ROWS, BUFFER_CELLS / job.stride)));
  job.rows = new_array(ctx, job.capacity, sizeof(size_t));
  job.runs = new_array(ctx, job.capacity, sizeof(run));
  job.shifts = new_array(ctx, job.capacity, sizeof(double *));
  job.common_shifts = new_zeros(ctx, job.stride);
  copy(from.x.shift, from.x.shift ? from.x.cols : 0, job.common_shifts);
  copy(from.y.shift, from.y.shift ? from.y.cols : 0, job.common_shifts + from.x.cols);
  job.roots = new_doubles(ctx, job.capacity);
  job.buffer = new_doubles(ctx, job.capacity * job.stride);
  size_t *next = new_array(ctx, count, sizeof(size_t));
  for (size_t k = 0; k < count; k++) {
    next[k] = 0;
  }
  /* A window of rows is read for all the lists while it is in cache. */
  const size_t window = larger(job.capacity, job.capacity * from.x.rows / entries);
  for (size_t end = window; end < from.x.rows + window; end += window) {
    for (size_t k = 0; k < count;) {
      next[k] += take_rows(&job, lists[k], k, next[k], end);
      if (job.filled == job.capacity) {
        flush(ctx, &job, visit, state);
      } else {
        k++;
      }
    }
  }
  flush(ctx, &job, visit, state);
  ctx->release(mark);
}
