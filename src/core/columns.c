#include "columns.h"

#include <float.h>
#include <math.h>

#include "threads.h"

/* Shares of a column's sum of squares left to a fold. Below the first, subtraction
 * has cost too many digits for a scale; below the second, for a product. */
static const double recount_share = 1e-4;
static const double distorted_share = 1e-8;

enum { TILE_COLUMNS = 8, WINDOW_ROWS = 512, FEWEST_VISITS = 16 };

static const double largest_value = 1e150;
static const double smallest_value = 1e-150;

static column_stat from_sums(double weight, double rows, deviations sums) {
  const double offset = weight > 0 ? sums.sum / weight : 0;
  const double squares = sums.squares - offset * sums.sum;
  return (column_stat){weight, rows, offset, squares < 0 ? 0 : squares};
}

/* One careful pass about `center`, over the cells that are present and not omitted. */
static column_stat walk_column(const kernel_table *kernels, const double *column, size_t n,
                               double center, const double *weights, row_list omit) {
  present_sums all = {{0, 0}, 0, 0};
  for (size_t k = 0, top = 0; k <= omit.count; k++) {
    const size_t end = k < omit.count ? row_at(omit, k) : n;
    const present_sums part =
        kernels->deviate_present(end - top, column + top, center, weights ? weights + top : NULL);
    all = (present_sums){{all.sums.sum + part.sums.sum, all.sums.squares + part.sums.squares},
                         all.weight + part.weight,
                         all.rows + part.rows};
    top = end + 1;
  }
  return from_sums(all.weight, all.rows, all.sums);
}

static column_stat recount(const kernel_table *kernels, const double *column, size_t n,
                           const double *weights, row_list omit, double *origin) {
  *origin = walk_column(kernels, column, n, 0, weights, omit).offset;
  return walk_column(kernels, column, n, *origin, weights, omit);
}

static bool is_constant(column_stat stat, double origin) {
  const double rounding = 2 * DBL_EPSILON * (origin + stat.offset);
  return stat.rows < 2 || stat.squares <= stat.weight * rounding * rounding;
}

double standard_deviation(column_stat stat) {
  return stat.rows > 1 ? sqrt(stat.squares * (stat.rows / (stat.weight * (stat.rows - 1)))) : 0;
}

static inline double scale_factor(const column_set *set, column_stat stat, double origin) {
  if (is_constant(stat, origin)) {
    return !set->center && set->scale == SCALE_NONE && origin + stat.offset != 0;
  }
  if (set->scale == SCALE_NONE) {
    return 1;
  }
  const double inverse_sd = 1 / standard_deviation(stat);
  return set->scale == SCALE_UNIT ? inverse_sd : sqrt(inverse_sd);
}

typedef struct {
  const kernel_table *kernels;
  column_set *set;
  double weight;
  double rows;
} describe_job;

static void describe_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const describe_job *job = data;
  column_set *set = job->set;
  const size_t n = set->view.rows;
  for (size_t j = first; j < last; j++) {
    const double *column = set->view.data + j * set->view.stride;
    const double origin = job->kernels->deviate(n, column, 0, set->weights).sum / job->weight;
    if (isnan(origin)) {
      set->stats[j] =
          recount(job->kernels, column, n, set->weights, (row_list){NULL, 0}, &set->origin[j]);
    } else {
      set->origin[j] = origin;
      set->stats[j] =
          from_sums(job->weight, job->rows, job->kernels->deviate(n, column, origin, set->weights));
    }
  }
}

bool derive_scales(const context *ctx, column_set *set) {
  const size_t count = set->view.cols;
  set->factor = new_doubles(ctx, count);
  set->norm = new_doubles(ctx, count);
  double unit = 0;
  for (size_t j = 0; j < count; j++) {
    const column_stat stat = set->stats[j];
    const double mean = set->center ? stat.offset : set->origin[j] + stat.offset;
    const double level = fabs(set->origin[j]);
    set->norm[j] = sqrt(stat.squares + stat.weight * mean * mean);
    const bool too_large = !(set->norm[j] < largest_value && level < largest_value);
    if (too_large || (level > 0 && level < smallest_value && set->norm[j] < smallest_value)) {
      return false;
    }
    set->factor[j] = scale_factor(set, stat, set->origin[j]);
    const double size = set->factor[j] * set->norm[j];
    unit = size > unit ? size : unit;
  }
  set->unit = unit > 0 ? unit : 1;
  ctx->kernels->product(count, 1 / set->unit, set->factor, NULL, set->factor);
  return true;
}

bool describe_columns(const context *ctx, block matrix, const double *weights, bool center,
                      scaling scale, column_set *set) {
  *set = (column_set){.view = matrix, .weights = weights, .center = center, .scale = scale};
  set->origin = new_doubles(ctx, matrix.cols);
  set->stats = new_array(ctx, matrix.cols, sizeof(column_stat));
  set->view.shift = center ? set->origin : NULL;
  describe_job job = {ctx->kernels, set, (double)matrix.rows, (double)matrix.rows};
  if (weights) {
    job.weight = job.rows = 0;
    for (size_t i = 0; i < matrix.rows; i++) {
      job.weight += weights[i];
      job.rows += weights[i] > 0;
    }
  }
  const double work = 12.0 * (double)matrix.rows * (double)matrix.cols;
  run_parallel(ctx, matrix.cols, work, describe_range, &job);
  return derive_scales(ctx, set);
}

/* A few columns' sums over a fold's omitted rows, as far as entry `next`. */
typedef struct {
  double sums[TILE_COLUMNS];
  double squares[TILE_COLUMNS];
  size_t next;
} tally;

typedef struct {
  const kernel_table *kernels;
  const column_set *set;
  bool is_x;
  fold *folds;
  size_t count;
  bool *distorted; /* folds x threads */
  tally *tallies;  /* likewise */
  size_t window;   /* rows */
} learn_job;

/* Adds the omitted rows before `end` of `width` columns from `left`. */
static inline void add_omitted(const column_set *set, size_t left, size_t width, row_list omit,
                               size_t end, tally *to) {
  const block x = block_cols(set->view, left, width);
  const double *origin = set->origin + left;
  tally own = *to;
  for (; own.next < omit.count && (size_t)omit.rows[own.next] < end; own.next++) {
    const size_t row = (size_t)omit.rows[own.next];
    const double weight = weight_at(set->weights, row);
    /* Between them, neighbouring rows ask for every line of the next window. */
    fetch_far(x.data, row % TILE_COLUMNS * x.stride + row + WINDOW_ROWS);
    _Pragma("GCC unroll 8") for (size_t j = 0; j < width; j++) {
      const double value = x.data[row + j * x.stride] - origin[j];
      own.sums[j] += weight * value;
      own.squares[j] += weight * value * value;
    }
  }
  *to = own;
}

/* The fold's statistics about the shared origin: the total less the omitted rows. */
static column_stat quick_stat(const learn_job *job, const fold *part, size_t j, deviations gone) {
  const column_set *set = job->set;
  if (part->split->counts) {
    const double *column = set->view.data + j * set->view.stride;
    return from_sums(part->weight, (double)part->rows,
                     job->kernels->deviate(set->view.rows, column, set->origin[j], part->weights));
  }
  const column_stat all = set->stats[j];
  const double sum = all.weight * all.offset;
  const deviations left = {sum - gone.sum, all.squares + sum * all.offset - gone.squares};
  return from_sums(part->weight, (double)part->rows, left);
}

/* Returns whether the column distorts the fold. */
static bool learn_column(const learn_job *job, const fold *part, size_t j, deviations gone) {
  const column_set *set = job->set;
  if (part->split->omit.count == 0 && !part->split->counts) {
    (job->is_x ? part->x_factor : part->y_factor)[j] = set->factor[j];
    (job->is_x ? part->x_offset : part->y_offset)[j] = set->center ? set->stats[j].offset : 0;
    return false;
  }
  double origin = set->origin[j];
  column_stat stat = quick_stat(job, part, j, gone);
  const double all_squares = set->stats[j].squares;
  if (set->factor[j] > 0 && stat.squares < recount_share * all_squares) {
    const double *weights = part->split->counts ? part->weights : set->weights;
    stat = recount(job->kernels, set->view.data + j * set->view.stride, set->view.rows, weights,
                   part->split->omit, &origin);
  }
  const double factor = set->factor[j] > 0 ? scale_factor(set, stat, origin) / set->unit : 0;
  const double offset = set->center ? (origin - set->origin[j]) + stat.offset : 0;
  (job->is_x ? part->x_factor : part->y_factor)[j] = factor;
  (job->is_x ? part->x_offset : part->y_offset)[j] = offset;
  /* A constant y still lends its mean to the predictions, and that is exact. */
  return factor > 0 && stat.squares < distorted_share * all_squares;
}

/* Folds take turns on a window of the rows while it is in cache. */
static void tally_tile(const learn_job *job, size_t left, size_t width, tally *tallies) {
  for (size_t f = 0; f < job->count; f++) {
    tallies[f] = (tally){.next = 0};
  }
  for (size_t top = 0; top < job->set->view.rows; top += job->window) {
    for (size_t f = 0; f < job->count; f++) {
      const row_list omit = job->folds[f].split->omit;
      if (width == TILE_COLUMNS) {
        add_omitted(job->set, left, TILE_COLUMNS, omit, top + job->window, &tallies[f]);
      } else {
        add_omitted(job->set, left, width, omit, top + job->window, &tallies[f]);
      }
    }
  }
}

static void learn_range(void *data, size_t first, size_t last, size_t thread) {
  const learn_job *job = data;
  tally *tallies = job->tallies + thread * job->count;
  for (size_t left = first; left < last; left += TILE_COLUMNS) {
    const size_t width = smaller(TILE_COLUMNS, last - left);
    tally_tile(job, left, width, tallies);
    for (size_t f = 0; f < job->count; f++) {
      for (size_t j = 0; j < width; j++) {
        const deviations gone = {tallies[f].sums[j], tallies[f].squares[j]};
        if (learn_column(job, &job->folds[f], left + j, gone)) {
          job->distorted[f + thread * job->count] = true;
        }
      }
    }
  }
}

void learn_columns(const context *ctx, const column_set *set, bool is_x, fold *folds,
                   size_t count) {
  const void *mark = ctx->mark();
  const size_t flags = count * (size_t)ctx->threads;
  learn_job job = {ctx->kernels,
                   set,
                   is_x,
                   folds,
                   count,
                   new_array(ctx, flags, sizeof(bool)),
                   new_array(ctx, flags, sizeof(tally)),
                   0};
  double visits = 0;
  for (size_t f = 0; f < count; f++) {
    visits +=
        8 + (double)(folds[f].split->counts ? set->view.rows / 4 : folds[f].split->omit.count);
  }
  const double rows_in_a_visit = FEWEST_VISITS * (double)(set->view.rows * count) / visits;
  job.window = larger(WINDOW_ROWS, (size_t)rows_in_a_visit);
  for (size_t k = 0; k < flags; k++) {
    job.distorted[k] = false;
  }
  run_parallel(ctx, set->view.cols, 40 * visits * (double)set->view.cols, learn_range, &job);
  for (size_t k = 0; k < flags; k++) {
    folds[k % count].distorted = folds[k % count].distorted || job.distorted[k];
  }
  ctx->release(mark);
}

void training_weights(const dataset *data, const split *part, double *weights) {
  for (size_t i = 0; i < data->n; i++) {
    weights[i] = weight_at(data->weights, i) * (part->counts ? part->counts[i] : 1);
  }
  for (size_t k = 0; k < part->omit.count; k++) {
    weights[row_at(part->omit, k)] = 0;
  }
}
