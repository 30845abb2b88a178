#include "sweep.h"

#include <math.h>

#include "products.h"
#include "threads.h"

enum {
  COLUMN_TILE = 8,
  BUFFER_CELLS = 1048576,
  LANE_CELLS = 65536,
  FEWEST_ROWS = 64,
  ROWS_TO_SUM = 192, /* of each list at a time, to repay a pass over its sums */
  ROWS_TO_SCORE = 24,
  MOST_ROWS = 4096,
  FLUSHES_BETWEEN_CHECKS = 64
};

/* Consecutive entries of one list, waiting in the buffer. */
typedef struct {
  size_t list;
  size_t first;
  size_t count;
} run;

typedef struct {
  const context *ctx;
  const row_list *lists;
  size_t list_count;
  size_t *next; /* each list's first entry that is not yet buffered */
  size_t top;   /* the lane's rows that are left */
  size_t bottom;
  size_t window;
  row_visitor *visit;
  void *state;
  size_t lane;
  row_source from;
  size_t stride;
  size_t capacity;
  row_picks picks; /* the rows that wait for the buffer */
  double *common_shifts;
  double *buffer;
  run *runs;
  size_t run_count;
} sweep;

static size_t tiles_of(block matrix) { return (matrix.cols + COLUMN_TILE - 1) / COLUMN_TILE; }

/* Those of the tiles `first` to `last` - 1 that lie in a matrix whose own begin at `tile`. */
static void gather_part(const sweep *job, block matrix, size_t tile, size_t place, size_t first,
                        size_t last) {
  const size_t left = (larger(first, tile) - tile) * COLUMN_TILE;
  const size_t right = smaller(matrix.cols, (larger(last, tile) - tile) * COLUMN_TILE);
  if (left < right) {
    job->ctx->kernels->gather(block_cols(matrix, left, right - left), job->picks, place + left,
                              job->buffer + place + left, job->stride);
  }
}

static void gather_tiles(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const sweep *job = data;
  gather_part(job, job->from.x, 0, 0, first, last);
  gather_part(job, job->from.y, tiles_of(job->from.x), job->from.x.cols, first, last);
}

static void flush(sweep *job) {
  const size_t width = job->from.x.cols + job->from.y.cols;
  const double work =
      work_beside_gram(job->ctx, job->from.x.cols, 40.0 * (double)width * (double)job->picks.count);
  run_parallel(job->ctx, tiles_of(job->from.x) + tiles_of(job->from.y), work, gather_tiles, job);
  const double *rows = job->buffer;
  for (size_t k = 0; k < job->run_count; k++) {
    const run part = job->runs[k];
    job->visit(job->ctx, job->state, job->lane, part.list, part.first,
               (block){rows, NULL, width, part.count, job->stride});
    rows += part.count * job->stride;
  }
  job->picks.count = job->run_count = 0;
  checkpoint(job->ctx);
}

/* Buffers the list's next rows that lie before `end`, as far as there is room. */
static size_t take_rows(sweep *job, row_list list, size_t index, size_t next, size_t end) {
  size_t count = 0;
  for (; next + count < list.count && job->picks.count < job->capacity; count++) {
    const size_t row = row_at(list, next + count);
    if (row >= end) {
      break;
    }
    job->picks.rows[job->picks.count] = row;
    job->picks.shifts[job->picks.count] =
        job->from.origins ? job->from.origins + index * (job->from.x.cols + job->from.y.cols)
                          : job->common_shifts;
    job->picks.factors[job->picks.count++] = job->from.weights ? sqrt(job->from.weights[row]) : 1;
  }
  if (count > 0) {
    job->runs[job->run_count++] = (run){index, next, count};
  }
  return count;
}

/* A window of rows is read for all the lists while it is in cache. */
static void advance_lanes(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  for (size_t lane = first; lane < last; lane++) {
    sweep job = ((sweep *)data)[lane];
    for (size_t round = 0; round < FLUSHES_BETWEEN_CHECKS && job.top < job.bottom; round++) {
      job.top = smaller(job.bottom, job.top + job.window);
      for (size_t k = 0; k < job.list_count;) {
        job.next[k] += take_rows(&job, job.lists[k], k, job.next[k], job.top);
        if (job.picks.count == job.capacity) {
          flush(&job);
        } else {
          k++;
        }
      }
    }
    flush(&job);
    ((sweep *)data)[lane].top = job.top;
  }
}

static size_t entries_before(row_list list, size_t row) {
  size_t low = 0;
  for (size_t high = list.count; low < high;) {
    const size_t middle = (low + high) / 2;
    if (row_at(list, middle) < row) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static size_t count_entries(const row_list *lists, size_t count) {
  size_t entries = 0;
  for (size_t k = 0; k < count; k++) {
    entries += lists[k].count;
  }
  return entries;
}

/* The first row before which the lists hold at least `entries` entries. */
static size_t row_after(const row_list *lists, size_t count, size_t entries, size_t rows) {
  size_t low = 0;
  for (size_t high = rows; low < high;) {
    const size_t middle = (low + high) / 2;
    size_t before = 0;
    for (size_t k = 0; k < count; k++) {
      before += entries_before(lists[k], middle);
    }
    if (before < entries) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static bool any_unfinished(const sweep *jobs, size_t lanes) {
  for (size_t lane = 0; lane < lanes; lane++) {
    if (jobs[lane].top < jobs[lane].bottom) {
      return true;
    }
  }
  return false;
}

static void open_lane(const context *ctx, sweep *job) {
  job->picks.rows = new_array(ctx, job->capacity, sizeof(size_t));
  job->runs = new_array(ctx, job->capacity, sizeof(run));
  job->picks.shifts = new_array(ctx, job->capacity, sizeof(double *));
  job->picks.factors = new_doubles(ctx, job->capacity);
  job->buffer = new_doubles(ctx, job->capacity * job->stride);
  job->next = new_array(ctx, job->list_count, sizeof(size_t));
  for (size_t k = 0; k < job->list_count; k++) {
    job->next[k] = entries_before(job->lists[k], job->top);
  }
}

size_t sweep_lanes(const context *ctx, block x, const row_list *lists, size_t count, size_t cells) {
  const size_t entries = count_entries(lists, count);
  const size_t lanes = threads_for(ctx, 40.0 * (double)entries * (double)x.cols);
  const bool has_room = lanes * cells <= larger(BUFFER_CELLS, entries * x.cols / 4);
  const bool is_blas_faster = cells > 0 && gram_uses_blas(ctx, x.cols);
  return has_room && !is_blas_faster && 2 * entries >= x.rows && entries >= lanes * FEWEST_ROWS
             ? lanes
             : 1;
}

static void stay_silent(void *host, double share_done) {
  (void)host;
  (void)share_done;
}

void sweep_rows(const context *ctx, row_source from, const row_list *lists, size_t count,
                size_t lanes, row_visitor *visit, void *state) {
  const size_t entries = count_entries(lists, count);
  if (entries == 0) {
    return;
  }
  const void *mark = ctx->mark();
  const context in_thread = {.report = stay_silent,
                             .kernels = ctx->kernels,
                             .threads = 1,
                             .thread_work = ctx->thread_work};
  sweep common = {.ctx = lanes > 1 ? &in_thread : ctx,
                  .lists = lists,
                  .list_count = count,
                  .visit = visit,
                  .state = state,
                  .from = from};
  common.stride = padded(from.x.cols + from.y.cols);
  common.capacity = smaller(MOST_ROWS, BUFFER_CELLS / common.stride);
  if (lanes > 1) {
    common.capacity =
        smaller(common.capacity, larger(LANE_CELLS / common.stride,
                                        (from.y.cols > 0 ? ROWS_TO_SUM : ROWS_TO_SCORE) * count));
  }
  common.capacity = smaller(entries, larger(FEWEST_ROWS, common.capacity));
  common.window = larger(common.capacity, common.capacity * from.x.rows / entries);
  common.common_shifts = new_zeros(ctx, common.stride);
  copy(from.x.shift, from.x.shift ? from.x.cols : 0, common.common_shifts);
  copy(from.y.shift, from.y.shift ? from.y.cols : 0, common.common_shifts + from.x.cols);
  sweep *jobs = new_array(ctx, lanes, sizeof(sweep));
  for (size_t lane = 0; lane < lanes; lane++) {
    jobs[lane] = common;
    jobs[lane].lane = lane;
    jobs[lane].top = lane > 0 ? jobs[lane - 1].bottom : 0;
    jobs[lane].bottom = lane + 1 < lanes
                            ? row_after(lists, count, entries * (lane + 1) / lanes, from.x.rows)
                            : from.x.rows;
    open_lane(ctx, &jobs[lane]);
  }
  while (any_unfinished(jobs, lanes)) {
    run_parallel(ctx, lanes, INFINITY, advance_lanes, jobs);
    checkpoint(ctx);
  }
  ctx->release(mark);
}
