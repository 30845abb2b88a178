/* Only the rows furthest from a set can join it soon. So picks are made within a small pool
 * of those, and all other rows catch up with many picks at once, in a matrix product. */
#include "sampling.h"

#include <math.h>

#include "distances.h"
#include "select.h"

typedef struct {
  int *rows;
  size_t count;
  double *nearest; /* for every row, without the picks that are `pending` */
  points pending;
  points newest;
  points pool;
  size_t pool_rows[TILE_ROWS];
  double pool_nearest[TILE_ROWS];
  double bound; /* no row outside the pool lies further from the set */
} row_set;

typedef struct {
  const context *ctx;
  const int *next;
  points all;
  bool *taken;
  weighted *scratch;
  double margin;
} picker;

static void open_set(const picker *job, row_set *set, int *rows) {
  const size_t n = job->all.count;
  *set = (row_set){.rows = rows, .nearest = new_doubles(job->ctx, n), .bound = INFINITY};
  set->pending = empty_points(job->ctx, &job->all, smaller(n, TILE_ROWS));
  set->newest = empty_points(job->ctx, &job->all, 1);
  set->pool = empty_points(job->ctx, &job->all, smaller(n, TILE_ROWS));
  for (size_t i = 0; i < n; i++) {
    set->nearest[i] = INFINITY;
  }
}

static void catch_up(const picker *job, row_set *set) {
  lower_nearest(job->ctx, &job->all, &set->pending, set->nearest);
  set->pending.count = 0;
}

static void add_group(const picker *job, row_set *set, size_t row) {
  for (; !job->taken[row]; row = (size_t)job->next[row]) {
    job->taken[row] = true;
    set->rows[set->count++] = (int)row;
    if (set->pending.count == set->pending.room) {
      catch_up(job, set);
    }
    append_point(&set->pending, &job->all, row);
    set->newest.count = 0;
    append_point(&set->newest, &job->all, row);
    lower_nearest(job->ctx, &set->pool, &set->newest, set->pool_nearest);
  }
}

/* The place of the furthest free row, the earliest of ties; `count` if none is free.
 * NULL rows stand for 0, 1, 2, ... */
static size_t furthest(const picker *job, const size_t *rows, const double *nearest, size_t count) {
  size_t best = count;
  for (size_t k = 0; k < count; k++) {
    if (!job->taken[rows ? rows[k] : k] &&
        (best == count || nearest[k] > nearest[best] + job->margin)) {
      best = k;
    }
  }
  return best;
}

static void refill_pool(const picker *job, row_set *set) {
  size_t free_rows = 0;
  for (size_t i = 0; i < job->all.count; i++) {
    job->scratch[free_rows] = (weighted){-set->nearest[i], 1};
    free_rows += !job->taken[i];
  }
  const size_t room = set->pool.room;
  set->bound =
      free_rows > room ? -select_value(job->scratch, free_rows, (double)room + 0.5) : -INFINITY;
  set->pool.count = 0;
  for (size_t i = 0; i < job->all.count; i++) {
    if (!job->taken[i] && set->nearest[i] > set->bound) {
      set->pool_rows[set->pool.count] = i;
      set->pool_nearest[set->pool.count] = set->nearest[i];
      append_point(&set->pool, &job->all, i);
    }
  }
}

static void add_furthest(const picker *job, row_set *set) {
  const size_t best = furthest(job, set->pool_rows, set->pool_nearest, set->pool.count);
  if (best < set->pool.count && set->pool_nearest[best] > set->bound + job->margin) {
    add_group(job, set, set->pool_rows[best]);
    return;
  }
  catch_up(job, set);
  refill_pool(job, set);
  add_group(job, set, furthest(job, NULL, set->nearest, job->all.count));
}

static void add_pair(const picker *job, row_set *set, size_t size) {
  size_t pair[2];
  farthest_pair(job->ctx, &job->all, job->taken, pair);
  for (size_t k = 0; k < 2 && set->count < size; k++) {
    add_group(job, set, pair[k]);
  }
}

void pick_rows(const context *ctx, const sampling_task *task, int *picks, size_t counts[2]) {
  const size_t n = task->x.rows;
  picker job = {ctx,
                task->next,
                new_points(ctx, task->x, task->y),
                new_array(ctx, n, sizeof(bool)),
                new_array(ctx, n, sizeof(weighted)),
                0};
  job.margin = tie_margin(&job.all);
  for (size_t i = 0; i < n; i++) {
    job.taken[i] = false;
  }
  const size_t set_count = task->sizes[1] > 0 ? 2 : 1;
  row_set sets[2];
  for (size_t s = 0; s < set_count; s++) {
    open_set(&job, &sets[s], picks + s * n);
  }
  counts[0] = counts[1] = 0;
  for (size_t s = 0; counts[0] + counts[1] < n; s = (s + 1) % set_count) {
    if (counts[s] == 0) {
      add_pair(&job, &sets[s], task->sizes[s]);
    } else {
      add_furthest(&job, &sets[s]);
    }
    counts[s] = sets[s].count;
    if (counts[s] >= task->sizes[s]) {
      return;
    }
    ctx->report(ctx->host, (double)counts[s] / (double)task->sizes[s]);
  }
}
