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

/* Repeated squaring leaves the projector on the leading eigenvector. Unlike LAPACK
 * it may run inside threads, and unlike power iteration it needs no start. */
double leading_mix(const kernel_table *kernels, block cross, block image, double *mix,
                   double *scratch) {
  const size_t q = cross.cols;
  if (q == 1) {
    const double squared = kernels->dot(cross.rows, cross.data, image.data);
    mix[0] = 1;
    return squared > 0 ? sqrt(squared) : 0;
  }
  double *power = scratch;
  double *next = scratch + q * q;
  clear(next, q * q);
  kernels->cross(cross, vectors(image.data, q, image.stride), next, q);
  const double total = trace(next, q);
  if (!(total > 0)) {
    return 0;
  }
  for (size_t k = 0; k < q * q; k++) {
    power[k] = (next[k] + next[k / q + k % q * q]) / (2 * total);
  }
  /* The leading eigenvalue, as a product of ever deeper roots of the traces. */
  double log_leading = log(total);
  double root = 1;
  double share = 0;
  for (int round = 0; round < MOST_SQUARINGS && fabs(share - 1) > 1e-9; round++) {
    clear(next, q * q);
    kernels->combine(dense_block(power, q, q), vectors(power, q, q), next, q);
    share = trace(next, q);
    kernels->product(q * q, 1 / share, next, NULL, power);
    root /= 2;
    log_leading += root * log(share);
  }
  const double *column = power + first_largest(power, q, q + 1) * q;
  kernels->product(q, 1 / sqrt(kernels->dot(q, column, column)), column, NULL, mix);
  return exp(log_leading / 2);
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

double score_terms(const column_set *x, const double *rotation) {
  double sum = 0;
  for (size_t j = 0; j < x->view.cols; j++) {
    const double term = rotation[j] * x->norm[j];
    sum += term * term;
  }
  return sum;
}

bool rank_spent(const column_set *x, const double *rotation, double squares) {
  const double digit = digit_tolerance * sqrt(x->stats[0].weight);
  double noise = 0;
  for (size_t j = 0; j < x->view.cols; j++) {
    const double term = rotation[j] * (rank_tolerance * x->norm[j] + digit * fabs(x->origin[j]));
    noise += term * term;
  }
  return !(squares > noise);
}
