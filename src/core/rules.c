#include "rules.h"

#include <float.h>
#include <math.h>

/* Multiples of the rounding unit: for sums of products, for the scores, and for the
 * data's own last digit, which matters where a column's mean dwarfs its spread. */
static const double sum_tolerance = 64 * DBL_EPSILON;
static const double rank_tolerance = 256 * DBL_EPSILON;
static const double digit_tolerance = 4 * DBL_EPSILON;

/* Elements this close count as tied, so that rounding does not pick the sign. */
static const double tie_share = 1 - 1e-6;

enum { MOST_SQUARINGS = 60 };

static size_t first_largest(const double *values, size_t count, size_t step) {
  double largest = 0;
  for (size_t k = 0; k < count; k++) {
    largest = fmax(largest, fabs(values[k * step]));
  }
  size_t first = 0;
  while (first + 1 < count && fabs(values[first * step]) < tie_share * largest) {
    first++;
  }
  return first;
}

double loading_sign(const double *loadings, size_t q) {
  return loadings[first_largest(loadings, q, 1)] < 0 ? -1 : 1;
}

static double trace(const double *matrix, size_t size) {
  double sum = 0;
  for (size_t k = 0; k < size; k++) {
    sum += matrix[k * (size + 1)];
  }
  return sum;
}

/* The leading eigenvalue of the matrix in `next`, or 0 if it has none; `*vector` is set to a
 * multiple of its eigenvector. Repeated squaring leaves the projector on that vector. Unlike
 * LAPACK it may run inside threads, and unlike power iteration it needs no start. */
static double leading_eigen(const kernel_table *kernels, size_t size, double *next, double *power,
                            const double **vector) {
  const double total = trace(next, size);
  if (!(total > 0)) {
    return 0;
  }
  for (size_t j = 0; j < size; j++) {
    for (size_t i = 0; i < size; i++) {
      power[i + j * size] = (next[i + j * size] + next[j + i * size]) * (0.5 / total);
    }
  }
  /* The eigenvalue is a product of ever deeper roots of the traces. */
  double log_leading = log(total);
  double root = 1;
  double share = 0;
  for (int round = 0; round < MOST_SQUARINGS && fabs(share - 1) > 1e-9; round++) {
    clear(next, size * size);
    kernels->combine(dense_block(power, size, size), vectors(power, size, size), next, size);
    share = trace(next, size);
    kernels->product(size * size, 1 / share, next, NULL, power);
    root /= 2;
    log_leading += root * log(share);
  }
  *vector = power + first_largest(power, size, size + 1) * size;
  return exp(log_leading);
}

double leading_mix(const kernel_table *kernels, block cross, block image, double *mix,
                   double *scratch) {
  const size_t q = cross.cols;
  if (q == 1) {
    const double squared = kernels->dot(cross.rows, cross.data, image.data);
    mix[0] = 1;
    return squared > 0 ? sqrt(squared) : 0;
  }
  /* With fewer predictors than responses, their side is the smaller problem. */
  const bool by_rows = cross.rows < q && cross.data == image.data;
  const size_t size = by_rows ? cross.rows : q;
  clear(scratch, size * size);
  if (by_rows) {
    kernels->combine(cross, (operand){cross.data, size, cross.stride, 1}, scratch, size);
  } else {
    kernels->cross(cross, vectors(image.data, q, image.stride), scratch, q);
  }
  const double *vector = NULL;
  const double squared = leading_eigen(kernels, size, scratch, scratch + size * size, &vector);
  if (!vector) {
    return 0;
  }
  if (by_rows) {
    clear(mix, q);
    kernels->cross(cross, vectors(vector, 1, 0), mix, 0);
    vector = mix;
  }
  kernels->product(q, loading_sign(vector, q) / sqrt(kernels->dot(q, vector, vector)), vector, NULL,
                   mix);
  return sqrt(squared);
}

double response_size(const source *from, const problem *task, size_t k) {
  const size_t column = task->variant * from->data->q + k;
  return task->fold->y_factor[column] * from->y.norm[column];
}

bool covariance_spent(const source *from, const problem *task, block cross) {
  for (size_t k = 0; k < cross.cols; k++) {
    const double noise = sum_tolerance * response_size(from, task, k);
    for (size_t j = 0; j < cross.rows; j++) {
      if (fabs(cross.data[j + k * cross.stride]) >
          noise * task->fold->x_factor[j] * from->x.norm[j]) {
        return false;
      }
    }
  }
  return true;
}

bool response_spent(const source *from, const problem *task, block residual) {
  for (size_t k = 0; k < residual.cols; k++) {
    const double *column = residual.data + k * residual.stride;
    const double size = sqrt(from->ctx->kernels->dot(residual.rows, column, column));
    if (size > sum_tolerance * response_size(from, task, k)) {
      return false;
    }
  }
  return true;
}

static double squared_terms(const source *from, const double *rotation, const double *sizes,
                            double *terms) {
  const size_t p = from->x.view.cols;
  from->ctx->kernels->product(p, 1, rotation, sizes, terms);
  return from->ctx->kernels->dot(p, terms, terms);
}

double score_terms(const source *from, const double *rotation, double *scratch) {
  return squared_terms(from, rotation, from->x.norm, scratch);
}

bool rank_spent(const source *from, const double *rotation, double squares, double *scratch) {
  const double levels = squared_terms(from, rotation, from->x.origin, scratch);
  const double noise = rank_tolerance * sqrt(score_terms(from, rotation, scratch)) +
                       digit_tolerance * sqrt(from->x.stats[0].weight) * sqrt(levels);
  return !(squares > noise * noise);
}
