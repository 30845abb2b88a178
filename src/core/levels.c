#include "levels.h"

#include "threads.h"

typedef struct {
  const kernel_table *kernels;
  const leveled *data;
  const double *weights;
  const double *effects;
  const double *extra;
  double *out;
} levels_job;

static void sum_range(void *state, size_t first, size_t last, size_t thread) {
  (void)thread;
  const levels_job *job = state;
  const leveled *data = job->data;
  const size_t n = data->x.rows;
  for (size_t j = first; j < last; j++) {
    const double *column = data->x.data + j * data->x.stride;
    const double center = data->x.shift[j];
    double *sums = job->out + j * data->level_count;
    clear(sums, data->level_count);
    for (size_t i = 0; i < n; i++) {
      const double value = (column[i] - center) * job->weights[i];
      for (size_t term = 0; term < data->terms; term++) {
        sums[data->levels[i + term * n] - 1] += value;
      }
    }
    job->kernels->product(data->level_count, data->factor[j], sums, NULL, sums);
  }
}

void sum_by_level(const context *ctx, const leveled *data, const double *weights, double *sums) {
  levels_job job = {ctx->kernels, data, weights, NULL, NULL, sums};
  run_parallel(ctx, data->x.cols, 60 * cells_of(data->x), sum_range, &job);
}

static void remove_range(void *state, size_t first, size_t last, size_t thread) {
  (void)thread;
  const levels_job *job = state;
  const leveled *data = job->data;
  const size_t n = data->x.rows;
  for (size_t j = first; j < last; j++) {
    const double *effects = job->effects + j * data->level_count;
    double *out = job->out + j * (n + data->level_count);
    job->kernels->standardize(n, data->x.data + j * data->x.stride, data->x.shift[j],
                              data->factor[j], out);
    for (const int *levels = data->levels; levels < data->levels + data->terms * n; levels += n) {
      for (size_t i = 0; i < n; i++) {
        out[i] -= effects[levels[i] - 1];
      }
    }
    copy(job->extra + j * data->level_count, data->level_count, out + n);
  }
}

void remove_level_effects(const context *ctx, const leveled *data, const double *effects,
                          const double *extra, double *out) {
  levels_job job = {ctx->kernels, data, NULL, effects, extra, out};
  run_parallel(ctx, data->x.cols, 60 * cells_of(data->x), remove_range, &job);
}
