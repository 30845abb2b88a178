/* What steps learn about each column, and the steps that change cells one by one. */
#include <math.h>

#include "prep.h"
#include "products.h"
#include "select.h"
#include "threads.h"
#include "types.h"

enum { MOST_POWER_ROUNDS = 60 };

static const double largest_power = 2;

static double weighted_mean(const weighted *items, size_t count) {
  double sum = 0;
  double weight = 0;
  for (size_t k = 0; k < count; k++) {
    sum += items[k].weight * items[k].value;
    weight += items[k].weight;
  }
  return count > 0 ? sum / weight : 0;
}

/* For centred logarithms, the likelihood is greatest where the transformed values vary
 * least. This is half the slope of the logarithm of that variance, which rises with the power. */
static double variance_slope(const weighted *logs, size_t count, double power) {
  double sums[5] = {0};
  for (size_t k = 0; k < count; k++) {
    const double log_value = logs[k].value;
    const double u = power * log_value;
    const bool is_small = fabs(u) < 1e-3;
    const double growth = is_small ? 1 + u / 2 + u * u / 6 + u * u * u / 24 : (exp(u) - 1) / u;
    const double bend = is_small ? 0.5 + u / 3 + u * u / 8 : growth + (1 - growth) / u;
    const double value = log_value * growth;
    const double change = log_value * log_value * bend;
    const double terms[5] = {1, value, change, value * value, value * change};
    for (size_t m = 0; m < 5; m++) {
      sums[m] += logs[k].weight * terms[m];
    }
  }
  return (sums[4] - sums[1] * sums[2] / sums[0]) / (sums[3] - sums[1] * sums[1] / sums[0]);
}

/* The root of variance_slope() by the Illinois method; 1 for a constant column. */
static double likeliest_power(weighted *logs, size_t count) {
  const double mean = weighted_mean(logs, count);
  bool varies = false;
  for (size_t k = 0; k < count; k++) {
    logs[k].value -= mean;
    varies = varies || logs[k].value != logs[0].value;
  }
  if (!varies) {
    return 1;
  }
  double older = -largest_power;
  double newer = largest_power;
  double older_slope = variance_slope(logs, count, older);
  double newer_slope = variance_slope(logs, count, newer);
  if (!(older_slope < 0 && newer_slope > 0)) {
    return older_slope >= 0 ? older : newer_slope <= 0 ? newer : 0;
  }
  for (int round = 0; round < MOST_POWER_ROUNDS; round++) {
    const double step = newer_slope * (newer - older) / (newer_slope - older_slope);
    if (fabs(step) < 1e-9) {
      return newer - step;
    }
    const double slope = variance_slope(logs, count, newer - step);
    const bool crossed = slope * newer_slope < 0;
    older = crossed ? newer : older;
    older_slope = crossed ? newer_slope : older_slope / 2;
    newer -= step;
    newer_slope = slope;
  }
  return newer;
}

typedef struct {
  block x;
  double offset;
  const double *weights;
  column_lesson lesson;
  weighted *items; /* for each thread */
  double *values;
} summary_job;

static double summarize_items(column_lesson lesson, weighted *items, size_t count) {
  switch (lesson) {
  case LEARN_MEDIAN:
    return weighted_median(items, count);
  case LEARN_LOG_MEAN:
    return weighted_mean(items, count);
  case LEARN_POWER:
    return likeliest_power(items, count);
  default:
    return count > 0 ? select_value(items, count, 1e-300) : NAN;
  }
}

static void summarize_range(void *data, size_t first, size_t last, size_t thread) {
  const summary_job *job = data;
  const size_t n = job->x.rows;
  const bool takes_logs = job->lesson == LEARN_LOG_MEAN || job->lesson == LEARN_POWER;
  for (size_t j = first; j < last; j++) {
    const double *column = job->x.data + j * job->x.stride;
    weighted *items = job->items + thread * n;
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
      const double value = column[i] + job->offset;
      items[count] = (weighted){takes_logs ? log(value) : value, weight_at(job->weights, i)};
      count += items[count].weight > 0 && isfinite(items[count].value);
    }
    job->values[j] = summarize_items(job->lesson, items, count);
  }
}

static void average_columns(const context *ctx, block x, double offset, const double *weights,
                            double *means) {
  double *shares = new_doubles(ctx, x.rows);
  for (size_t i = 0; i < x.rows; i++) {
    shares[i] = weight_at(weights, i);
  }
  const double total = ctx->kernels->deviate(x.rows, shares, 0, NULL).sum;
  clear(means, x.cols);
  add_cross(ctx, x, vectors(shares, 1, 0), means, 0);
  ctx->kernels->standardize(x.cols, means, -offset * total, 1 / total, means);
}

void summarize_columns(const context *ctx, block x, double offset, const double *weights,
                       column_lesson lesson, double *values) {
  if (lesson == LEARN_MEAN) {
    average_columns(ctx, x, offset, weights, values);
    return;
  }
  const size_t room = (size_t)ctx->threads * x.rows;
  summary_job job = {x, offset, weights, lesson, new_array(ctx, room, sizeof(weighted)), NULL};
  const size_t span = 1 + 4000000 / larger(1, x.rows);
  for (size_t left = 0; left < x.cols; left += span) {
    job.x = block_cols(x, left, smaller(span, x.cols - left));
    job.values = values + left;
    run_parallel(ctx, job.x.cols, 200 * cells_of(job.x), summarize_range, &job);
    checkpoint(ctx);
  }
}

typedef struct {
  block x;
  const power_transform *transform;
  const double *fills;
  double *out;
} cells_job;

static void transform_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const cells_job *job = data;
  const power_transform *by = job->transform;
  for (size_t j = first; j < last; j++) {
    const double power = by->powers[j];
    for (size_t i = 0; i < job->x.rows; i++) {
      const double value = job->x.data[i + j * job->x.stride] + by->offset;
      const double centred = log(value) - by->log_means[j];
      const double changed = power == 0 ? centred : expm1(power * centred) / power;
      job->out[i + j * job->x.rows] =
          value <= 0 ? -INFINITY : changed * by->scales[j] + by->levels[j];
    }
  }
}

void transform_cells(const context *ctx, block x, const power_transform *transform, double *out) {
  cells_job job = {x, transform, NULL, out};
  run_parallel(ctx, x.cols, 200 * cells_of(x), transform_range, &job);
}

static void fill_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const cells_job *job = data;
  for (size_t j = first; j < last; j++) {
    const double fill = job->fills[j];
    for (size_t i = 0; i < job->x.rows; i++) {
      const double value = job->x.data[i + j * job->x.stride];
      job->out[i + j * job->x.rows] = isnan(value) ? fill : value;
    }
  }
}

void fill_cells(const context *ctx, block x, const double *fills, double *out) {
  cells_job job = {x, NULL, fills, out};
  run_parallel(ctx, x.cols, 24 * cells_of(x), fill_range, &job);
}
