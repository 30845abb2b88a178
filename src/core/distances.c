#include "distances.h"

#include <math.h>
#include <stdlib.h>

#include "threads.h"

enum { TILE_CELLS = TILE_ROWS * TILE_OTHERS };

static size_t width_of(const points *set) { return set->widths[0] + set->widths[1]; }
static size_t tiles_of(size_t count) { return (count + TILE_ROWS - 1) / TILE_ROWS; }

/* One line more than the rows, so that columns do not share cache sets. */
static size_t stride_of(const points *set) { return smaller(TILE_ROWS, set->room) + 8; }

static double *point_at(const points *set, size_t row) {
  return set->values + row / TILE_ROWS * stride_of(set) * width_of(set) + row % TILE_ROWS;
}

points empty_points(const context *ctx, const points *like, size_t room) {
  points set = {NULL, new_zeros(ctx, 2 * room), 0, room, {like->widths[0], like->widths[1]}};
  set.values = new_doubles(ctx, tiles_of(room) * stride_of(&set) * width_of(&set));
  return set;
}

void append_point(points *to, const points *from, size_t row) {
  const double *source = point_at(from, row);
  double *target = point_at(to, to->count);
  for (size_t j = 0; j < width_of(from); j++) {
    target[j * stride_of(to)] = source[j * stride_of(from)];
  }
  to->squares[to->count] = from->squares[row];
  to->squares[to->room + to->count++] = from->squares[from->room + row];
}

static void fill_part(const context *ctx, points *set, size_t part, block matrix, double factor) {
  for (size_t j = 0; j < matrix.cols; j++) {
    const double *column = matrix.data + j * matrix.stride;
    const double mean =
        ctx->kernels->deviate(matrix.rows, column, 0, NULL).sum / (double)matrix.rows;
    for (size_t top = 0; top < matrix.rows; top += TILE_ROWS) {
      const size_t count = smaller(TILE_ROWS, matrix.rows - top);
      double *cells = point_at(set, top) + (part * set->widths[0] + j) * stride_of(set);
      double squares[TILE_ROWS];
      ctx->kernels->standardize(count, column + top, mean, factor, cells);
      ctx->kernels->product(count, 1, cells, cells, squares);
      ctx->kernels->add_scaled(count, 1, squares, set->squares + part * set->room + top);
    }
  }
  set->count = matrix.rows;
}

static points plain_points(const context *ctx, block x) {
  points set = empty_points(ctx, &(points){.widths = {x.cols, 0}}, x.rows);
  fill_part(ctx, &set, 0, x, 1);
  return set;
}

static double inverse_diameter(const context *ctx, block matrix) {
  const void *mark = ctx->mark();
  const points set = plain_points(ctx, matrix);
  size_t pair[2];
  const double squared = farthest_pair(ctx, &set, NULL, pair);
  ctx->release(mark);
  return squared > 0 ? 1 / sqrt(squared) : 0;
}

points new_points(const context *ctx, block x, block y) {
  if (y.cols == 0) {
    return plain_points(ctx, x);
  }
  const double factors[] = {inverse_diameter(ctx, x), inverse_diameter(ctx, y)};
  points set = empty_points(ctx, &(points){.widths = {x.cols, y.cols}}, x.rows);
  fill_part(ctx, &set, 0, x, factors[0]);
  fill_part(ctx, &set, 1, y, factors[1]);
  return set;
}

/* A point's Euclidean distances from the mean, summed over x and y. */
static double radius_of(const points *set, size_t row) {
  return sqrt(set->squares[row]) + sqrt(set->squares[set->room + row]);
}

static double as_distance(const points *set, double length) {
  return set->widths[1] > 0 ? length : length * length;
}

double tie_margin(const points *all) {
  double radius = 0;
  for (size_t i = 0; i < all->count; i++) {
    radius = fmax(radius, radius_of(all, i));
  }
  return 1e-13 * as_distance(all, radius);
}

/* Rows of one tile of `set`, against at most TILE_OTHERS of one tile of `others`. */
typedef struct {
  const points *set;
  const points *others;
  size_t top;
  size_t rows;
  size_t left;
  size_t cols;
} tile;

static tile tile_at(const points *set, const points *others, size_t top, size_t left) {
  const size_t end = smaller(others->count, (left / TILE_ROWS + 1) * TILE_ROWS);
  return (tile){set,  others,
                top,  smaller(TILE_ROWS, set->count - top),
                left, smaller(TILE_OTHERS, end - left)};
}

static void squared_distances(const kernel_table *kernels, tile at, size_t part, double *out) {
  const size_t skipped = part * at.set->widths[0];
  const block rows = {point_at(at.set, at.top) + skipped * stride_of(at.set), NULL, at.rows,
                      at.set->widths[part], stride_of(at.set)};
  const operand others = {point_at(at.others, at.left) + skipped * stride_of(at.others), at.cols,
                          stride_of(at.others), 1};
  for (size_t v = 0; v < at.cols; v++) {
    kernels->standardize(at.rows, at.set->squares + part * at.set->room + at.top,
                         -at.others->squares[part * at.others->room + at.left + v], -0.5,
                         out + v * at.rows);
  }
  kernels->combine(rows, others, out, at.rows);
  kernels->product(at.rows * at.cols, -2, out, NULL, out);
}

/* `out` holds two tiles, and the first receives the distances. */
static void tile_distances(const kernel_table *kernels, tile at, double *out) {
  squared_distances(kernels, at, 0, out);
  if (at.set->widths[1] > 0) {
    double *in_y = out + at.rows * at.cols;
    squared_distances(kernels, at, 1, in_y);
    for (size_t k = 0; k < at.rows * at.cols; k++) {
      out[k] = sqrt(fabs(out[k])) + sqrt(fabs(in_y[k]));
    }
  }
}

typedef struct {
  double distance;
  size_t pair[2];
} span;

typedef struct {
  const kernel_table *kernels;
  const points *set;
  const points *others;
  double *scratch; /* two tiles for each thread */
  double *nearest;
  size_t left;        /* the search for a pair: the others under way, */
  const size_t *rows; /* each point's row, */
  span *widest;       /* and each thread's best pair */
  double margin;
} tile_job;

static size_t scratch_cells(const points *others) {
  return smaller(TILE_OTHERS, others->count) * 2 * TILE_ROWS;
}

static void lower_tiles(void *data, size_t first, size_t last, size_t thread) {
  const tile_job *job = data;
  double *distances = job->scratch + thread * scratch_cells(job->others);
  for (size_t top = first * TILE_ROWS; top < last * TILE_ROWS; top += TILE_ROWS) {
    for (size_t left = 0; left < job->others->count;) {
      const tile at = tile_at(job->set, job->others, top, left);
      tile_distances(job->kernels, at, distances);
      double *nearest = job->nearest + top;
      for (const double *column = distances; column < distances + at.rows * at.cols;
           column += at.rows) {
        for (size_t i = 0; i < at.rows; i++) {
          nearest[i] = column[i] < nearest[i] ? column[i] : nearest[i];
        }
      }
      left += at.cols;
    }
  }
}

void lower_nearest(const context *ctx, const points *all, const points *others, double *nearest) {
  const void *mark = ctx->mark();
  const double work =
      (double)all->count * (double)(2 * width_of(all) + 40) * (double)(others->count + 4);
  const size_t threads = smaller(threads_for(ctx, work), tiles_of(all->count));
  tile_job job = {ctx->kernels, all, others,
                  new_doubles(ctx, larger(1, threads) * scratch_cells(others)), .nearest = nearest};
  run_parallel(ctx, tiles_of(all->count), work, lower_tiles, &job);
  ctx->release(mark);
}

/* Of tied pairs, the one with the earliest row wins. */
static void keep_wider(span *best, span other, double margin) {
  const bool is_earlier = other.pair[1] != best->pair[1] ? other.pair[1] < best->pair[1]
                                                         : other.pair[0] < best->pair[0];
  if (other.distance > best->distance + (is_earlier ? -margin : margin)) {
    *best = other;
  }
}

static void widen_tiles(void *data, size_t first, size_t last, size_t thread) {
  const tile_job *job = data;
  double *distances = job->scratch + thread * scratch_cells(job->set);
  span best = job->widest[thread];
  for (size_t index = first; index < last; index++) {
    const tile at =
        tile_at(job->set, job->set, (job->left / TILE_ROWS + index) * TILE_ROWS, job->left);
    tile_distances(job->kernels, at, distances);
    for (size_t k = 0; k < at.rows * at.cols; k++) {
      if (distances[k] > best.distance - job->margin) {
        const size_t a = job->rows[at.top + k % at.rows];
        const size_t b = job->rows[at.left + k / at.rows];
        keep_wider(&best, (span){distances[k], {larger(a, b), smaller(a, b)}}, job->margin);
      }
    }
  }
  job->widest[thread] = best;
}

typedef struct {
  double radius;
  size_t row;
} ranked;

static int outermost_first(const void *a, const void *b) {
  const double first = ((const ranked *)a)->radius;
  const double second = ((const ranked *)b)->radius;
  return (first < second) - (first > second);
}

/* Two points lie no further apart than their radii add up to. So with the outermost first,
 * most pairs are never measured. */
double farthest_pair(const context *ctx, const points *all, const bool *taken, size_t pair[2]) {
  const void *mark = ctx->mark();
  ranked *order = new_array(ctx, all->count, sizeof(ranked));
  size_t count = 0;
  for (size_t i = 0; i < all->count; i++) {
    order[count] = (ranked){radius_of(all, i), i};
    count += !taken || !taken[i];
  }
  qsort(order, count, sizeof(ranked), outermost_first);
  points sorted = empty_points(ctx, all, count);
  size_t *rows = new_array(ctx, count, sizeof(size_t));
  for (size_t k = 0; k < count; k++) {
    rows[k] = order[k].row;
    append_point(&sorted, all, rows[k]);
  }
  const size_t threads = (size_t)ctx->threads;
  tile_job job = {ctx->kernels,
                  &sorted,
                  &sorted,
                  new_doubles(ctx, threads * scratch_cells(&sorted)),
                  .rows = rows,
                  .widest = new_array(ctx, threads, sizeof(span)),
                  .margin = tie_margin(all)};
  span best = {0, {rows[0], rows[0]}};
  for (size_t reach = count; job.left < reach;
       job.left += tile_at(&sorted, &sorted, 0, job.left).cols) {
    for (size_t thread = 0; thread < threads; thread++) {
      job.widest[thread] = best;
    }
    const size_t tiles = tiles_of(reach) - job.left / TILE_ROWS;
    run_parallel(ctx, tiles, (double)(tiles * TILE_CELLS * (2 * width_of(all) + 40)), widen_tiles,
                 &job);
    for (size_t thread = 0; thread < threads; thread++) {
      keep_wider(&best, job.widest[thread], job.margin);
    }
    while (reach > 0 && as_distance(all, order[job.left].radius + order[reach - 1].radius) <=
                            best.distance - 2 * job.margin) {
      reach--;
    }
    checkpoint(ctx);
  }
  pair[0] = best.pair[0];
  pair[1] = best.pair[1];
  ctx->release(mark);
  return best.distance;
}
