#include "similarity.h"

#include <math.h>

#include "select.h"
#include "threads.h"

enum { MEDIAN_ROWS = 500 };

double median_squared_distance(const context *ctx, block products, const double *weights) {
  size_t *rows = new_array(ctx, products.rows, sizeof(size_t));
  size_t trained = 0;
  for (size_t i = 0; i < products.rows; i++) {
    rows[trained] = i;
    trained += weights[i] > 0;
  }
  const size_t count = smaller(trained, MEDIAN_ROWS);
  weighted *distances = new_array(ctx, count * count / 2 + 1, sizeof(weighted));
  size_t pairs = 0;
  for (size_t a = 0; a < count; a++) {
    rows[a] = rows[a * trained / count];
    const double *column = products.data + rows[a] * products.stride;
    for (size_t b = 0; b < a; b++) {
      const double squares = column[rows[a]] + products.data[rows[b] * (products.stride + 1)];
      distances[pairs] =
          (weighted){squares - 2 * column[rows[b]], weights[rows[a]] * weights[rows[b]]};
      pairs += distances[pairs].value > 1e-13 * squares;
    }
  }
  return weighted_median(distances, pairs);
}

typedef struct {
  const kernel_table *kernels;
  similarity kind;
  const double *row_squares;
  size_t rows;
  const double *col_squares;
  double *products;
} similarity_job;

static void similarity_range(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const similarity_job *job = data;
  const similarity kind = job->kind;
  for (size_t j = first; j < last; j++) {
    double *column = job->products + j * job->rows;
    if (kind.degree == 0) {
      job->kernels->standardize(job->rows, column, job->col_squares[j] / 2, 2 * kind.gamma, column);
      job->kernels->add_scaled(job->rows, -kind.gamma, job->row_squares, column);
      job->kernels->decay(job->rows, column);
    }
    for (size_t i = 0; kind.degree > 0 && i < job->rows; i++) {
      const double base = kind.gamma * column[i] + kind.offset;
      column[i] = base;
      for (size_t power = 1; power < kind.degree; power++) {
        column[i] *= base;
      }
    }
  }
}

void apply_similarity(const context *ctx, similarity kind, const double *row_squares, size_t rows,
                      const double *col_squares, size_t cols, double *products) {
  similarity_job job = {ctx->kernels, kind, row_squares, rows, col_squares, products};
  run_parallel(ctx, cols, 60.0 * (double)rows * (double)cols, similarity_range, &job);
}
