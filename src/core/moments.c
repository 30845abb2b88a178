#include "moments.h"

#include "products.h"
#include "select.h"
#include "sweep.h"

typedef struct {
  double *grams; /* for each lane, one for each list; a last column of ones gives the sums */
  size_t stride;
  size_t count;
} moment_sums;

static void add_rows(const context *ctx, void *data, size_t lane, size_t list, size_t first,
                     block rows) {
  (void)first;
  const moment_sums *sums = data;
  add_gram(ctx, rows, sums->grams + (list + lane * sums->count) * rows.rows * sums->stride,
           sums->stride);
}

/* One of the list's own values, so that a column that is constant there sums to exactly 0. */
static double typical_value(const double *column, row_list list) {
  return middle_of(column[row_at(list, 0)], column[row_at(list, list.count / 2)],
                   column[row_at(list, list.count - 1)]);
}

static void centre(const context *ctx, const double *gram, size_t stride, size_t width,
                   const double *origins, moments out) {
  const double *sums = gram + width * stride;
  *out.weight = sums[width];
  for (size_t j = 0; j < width; j++) {
    const double offset = sums[j] / sums[width];
    out.means[j] = origins[j] + offset;
    copy(gram + j * stride, width, out.squares + j * width);
    ctx->kernels->add_scaled(width, -offset, sums, out.squares + j * width);
  }
}

void sum_moments(const context *ctx, const dataset *data, const row_list *lists, size_t count,
                 const moments *out) {
  const size_t n = data->n;
  const size_t width = data->p + data->q;
  double *y = new_doubles(ctx, n * (data->q + 1));
  copy(data->y, n * data->q, y);
  for (size_t i = 0; i < n; i++) {
    y[i + n * data->q] = 1;
  }
  double *origins = new_zeros(ctx, count * (width + 1));
  for (size_t j = 0; j < width; j++) {
    for (size_t k = 0; k < count; k++) {
      origins[j + k * (width + 1)] =
          typical_value(j < data->p ? data->x + j * n : y + (j - data->p) * n, lists[k]);
    }
  }
  const row_source rows = {dense_block(data->x, n, data->p), dense_block(y, n, data->q + 1),
                           data->weights, origins};
  const size_t cells = count * (width + 1) * padded(width + 1);
  const size_t lanes = sweep_lanes(ctx, rows.x, lists, count, cells);
  moment_sums sums = {new_zeros(ctx, lanes * cells), padded(width + 1), count};
  sweep_rows(ctx, rows, lists, count, lanes, add_rows, &sums);
  for (size_t lane = 1; lane < lanes; lane++) {
    ctx->kernels->add_scaled(cells, 1, sums.grams + lane * cells, sums.grams);
  }
  for (size_t k = 0; k < count; k++) {
    double *gram = sums.grams + k * (width + 1) * sums.stride;
    mirror_lower(ctx, gram, width + 1, sums.stride);
    centre(ctx, gram, sums.stride, width, origins + k * (width + 1), out[k]);
  }
}
