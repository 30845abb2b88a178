/* Predictions of held-out rows, and the sums of their squared errors, count by count. */
#include <math.h>

#include "criterion.h"
#include "threads.h"

typedef struct {
  const kernel_table *kernels;
  const dataset *data;
  const split *splits;
  const results *fits;
  size_t ncomp;
  size_t repeats;
  const double *pooling;
  const errors *out;
  const double *weights; /* of the test rows, or NULL */
  double *scratch;
  size_t scratch_cells;
} errors_job;

/* Brings response k's residuals on the test rows from count h - 1 to count h. */
static void update_residuals(const errors_job *job, size_t variant, size_t k, size_t h,
                             double *residuals) {
  const dataset *data = job->data;
  const results *fits = job->fits;
  const double *y = data->y + (variant * data->q + k) * data->n;
  for (size_t s = 0; s < fits->splits; s++) {
    const split *part = &job->splits[s];
    const size_t place = s + variant * fits->splits;
    double *own = residuals + part->first_test;
    if (h == 0) {
      for (size_t i = 0; i < part->test.count; i++) {
        own[i] = y[row_at(part->test, i)] - fits->means[k + place * data->q];
      }
      if (fits->offsets) {
        job->kernels->add_scaled(part->test.count, -1, fits->offsets + part->first_test, own);
      }
    } else {
      const double loading = fits->loadings[k + (h - 1 + place * job->ncomp) * data->q];
      const double *scores = fits->scores + (h - 1 + variant * job->ncomp) * fits->tested;
      job->kernels->add_scaled(part->test.count, -loading, scores + part->first_test, own);
    }
  }
}

/* The standard error of the sum of the rows' pooled squared errors. Its terms are
 * fourth powers, so they are taken relative to their mean. */
static double error_spread(const errors_job *job, const double *pooling, const double *residuals,
                           double *by_entry, double *by_row) {
  const size_t tested = job->fits->tested;
  const size_t rows = tested / job->repeats;
  clear(by_entry, tested);
  for (size_t k = 0; k < job->data->q; k++) {
    const double *own = residuals + k * tested;
    job->kernels->product(tested, pooling[k] / (double)job->repeats, own, own, by_row);
    job->kernels->add_scaled(tested, 1, by_row, by_entry);
  }
  if (job->weights) {
    job->kernels->product(tested, 1, job->weights, by_entry, by_entry);
  }
  const double mean = job->kernels->deviate(tested, by_entry, 0, NULL).sum / (double)rows;
  if (rows < 2 || !(mean > 0)) {
    return 0;
  }
  double *terms = by_entry;
  size_t count = tested;
  if (job->repeats > 1) {
    terms = by_row;
    count = job->data->n;
    clear(by_row, count);
    for (size_t s = 0; s < job->fits->splits; s++) {
      const split *part = &job->splits[s];
      for (size_t i = 0; i < part->test.count; i++) {
        by_row[row_at(part->test, i)] += by_entry[part->first_test + i];
      }
    }
  }
  job->kernels->standardize(count, terms, mean, 1 / mean, terms);
  const double squares = job->kernels->dot(count, terms, terms) - (double)(count - rows);
  return mean * sqrt(fmax(0, squares) * (double)rows / (double)(rows - 1));
}

static void sum_variants(void *data, size_t first, size_t last, size_t thread) {
  const errors_job *job = data;
  const size_t q = job->data->q;
  const size_t counts = job->ncomp + 1;
  const size_t tested = job->fits->tested;
  const size_t rows = tested / job->repeats;
  double *residuals = job->scratch + thread * job->scratch_cells;
  for (size_t variant = first; variant < last; variant++) {
    double *by_response = job->out->by_response + variant * counts * q;
    double *by_repeat = job->out->by_repeat + variant * counts * job->repeats;
    clear(by_response, counts * q);
    clear(by_repeat, counts * job->repeats);
    for (size_t h = 0; h < counts; h++) {
      for (size_t k = 0; k < q; k++) {
        update_residuals(job, variant, k, h, residuals + k * tested);
        for (size_t r = 0; r < job->repeats; r++) {
          const double *weights = job->weights ? job->weights + r * rows : NULL;
          const double sum =
              job->kernels->deviate(rows, residuals + k * tested + r * rows, 0, weights).squares;
          by_response[h + k * counts] += sum / (double)job->repeats;
          by_repeat[h + r * counts] += sum * job->pooling[k + variant * q];
        }
      }
      if (job->out->spread) {
        job->out->spread[h + variant * counts] =
            error_spread(job, job->pooling + variant * q, residuals, residuals + q * tested,
                         residuals + (q + 1) * tested);
      }
    }
  }
}

void sum_errors(const context *ctx, const dataset *data, const split *splits, const results *fits,
                size_t ncomp, size_t repeats, const double *pooling, const errors *out) {
  const void *mark = ctx->mark();
  const double work = 40.0 * (double)(fits->tested * data->q * (ncomp + 1) * data->variants);
  const size_t threads = smaller(threads_for(ctx, work), data->variants);
  const size_t cells = padded((data->q + 1) * fits->tested + larger(fits->tested, data->n));
  double *weights = data->weights ? new_doubles(ctx, fits->tested) : NULL;
  for (size_t s = 0; weights && s < fits->splits; s++) {
    for (size_t i = 0; i < splits[s].test.count; i++) {
      weights[splits[s].first_test + i] = data->weights[row_at(splits[s].test, i)];
    }
  }
  errors_job job = {ctx->kernels, data,    splits, fits,    ncomp,
                    repeats,      pooling, out,    weights, new_doubles(ctx, threads * cells),
                    cells};
  run_parallel(ctx, data->variants, work, sum_variants, &job);
  ctx->release(mark);
}

void predict_held_out(const context *ctx, const split *splits, const results *fits, size_t q,
                      size_t ncomp, size_t count, double *predictions) {
  for (size_t s = 0; s < fits->splits; s++) {
    const size_t first = splits[s].first_test;
    const block scores = {fits->scores + first, NULL, splits[s].test.count, count, fits->tested};
    for (size_t k = 0; k < q; k++) {
      for (size_t i = first; i < first + scores.rows; i++) {
        predictions[i + k * fits->tested] =
            fits->means[k + s * q] + (fits->offsets ? fits->offsets[i] : 0);
      }
    }
    ctx->kernels->combine(scores, (operand){fits->loadings + s * q * ncomp, q, q, 1},
                          predictions + first, fits->tested);
  }
}
