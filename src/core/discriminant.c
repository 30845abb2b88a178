/* Unit-length scores make the training rows needless. With N the class weights and Q the
 * indicators' loadings, let A = (N - QQ')^-1. Class k's discriminant is then
 *   (n - classes) ((A yhat)_k - (A_kk - 1 / N_k) / 2) + log prior_k,
 * for the centred prediction yhat, and each component changes A by one rank. */
#include "discriminant.h"

#include <math.h>

#include "threads.h"

/* Keeps A finite where the training classes have no spread left. */
static const double ridge = 1e-9;

typedef struct {
  const kernel_table *kernels;
  const class_task *task;
  size_t classes;
  size_t most_rows;
  double *scratch;
  size_t scratch_cells;
} class_job;

/* One split's classifier, at one count. */
typedef struct {
  const split *part;
  size_t variant;
  size_t place;
  double *weights;
  double *loadings;
  double *image;
  double *inverse;
  double *predictions; /* test rows x classes, as are the discriminants */
  double *discriminants;
} classifier;

static void start_classifier(const class_job *job, const classifier *own) {
  const size_t q = job->task->data->q;
  const double *means = job->task->fits->means + own->place * q;
  clear(own->inverse, job->classes * job->classes);
  clear(own->predictions, own->part->test.count * job->classes);
  for (size_t k = 0; k < job->classes; k++) {
    const double share = q > 1 ? means[k] : k == 1 ? *means : 1 - *means;
    own->weights[k] = share > 1e-12 ? share * job->task->totals[own->part->index] : 0;
    own->inverse[k * (job->classes + 1)] = share > 1e-12 ? 1 / (own->weights[k] * (1 + ridge)) : 0;
  }
}

static void add_component(const class_job *job, const classifier *own, size_t h) {
  const class_task *task = job->task;
  const size_t q = task->data->q;
  const size_t classes = job->classes;
  const size_t rows = own->part->test.count;
  const double *loadings = task->fits->loadings + (h + own->place * task->ncomp) * q;
  const double *scores = task->fits->scores + (h + own->variant * task->ncomp) * task->fits->tested;
  for (size_t k = 0; k < classes; k++) {
    own->loadings[k] = q > 1 ? loadings[k] : k == 1 ? *loadings : -*loadings;
    job->kernels->add_scaled(rows, own->loadings[k], scores + own->part->first_test,
                             own->predictions + k * rows);
  }
  for (size_t k = 0; k < classes; k++) {
    own->image[k] = job->kernels->dot(classes, own->inverse + k * classes, own->loadings);
  }
  const double left = fmax(ridge / 2, 1 - job->kernels->dot(classes, own->image, own->loadings));
  for (size_t k = 0; k < classes; k++) {
    job->kernels->add_scaled(classes, own->image[k] / left, own->image, own->inverse + k * classes);
  }
}

static void set_discriminants(const class_job *job, const classifier *own) {
  const size_t classes = job->classes;
  const size_t rows = own->part->test.count;
  const double total = job->task->totals[own->part->index];
  double present = 0;
  double separation = 0;
  for (size_t k = 0; k < classes; k++) {
    present += own->weights[k] > 0;
    separation += own->weights[k] * own->inverse[k * (classes + 1)];
  }
  const double df = fmax(1, total - present);
  clear(own->discriminants, rows * classes);
  job->kernels->combine(dense_block(own->predictions, rows, classes),
                        vectors(own->inverse, classes, classes), own->discriminants, rows);
  for (size_t k = 0; k < classes; k++) {
    const double weight = own->weights[k];
    const double prior = job->task->priors ? job->task->priors[k] : weight / total;
    const double bar =
        weight > 0
            ? (own->inverse[k * (classes + 1)] - 1 / (weight * (1 + ridge))) / 2 - log(prior) / df
            : INFINITY;
    double *column = own->discriminants + k * rows;
    job->kernels->standardize(rows, column, bar, df * present / separation, column);
  }
}

/* The place of the largest value; of those that tie to rounding, the first. */
static size_t first_largest(const double *values, size_t count, size_t step) {
  size_t best = 0;
  for (size_t k = 1; k < count; k++) {
    best = values[k * step] > values[best * step] + 1e-12 ? k : best;
  }
  return best;
}

static void count_errors(const class_job *job, const classifier *own, size_t h) {
  const class_task *task = job->task;
  const dataset *data = task->data;
  const row_list test = own->part->test;
  for (size_t i = 0; i < test.count; i++) {
    const size_t row = row_at(test, i);
    const double *y = data->y + row + own->variant * data->q * data->n;
    const size_t truth = data->q > 1 ? first_largest(y, data->q, data->n) : *y > 0;
    const size_t at = truth + own->variant * job->classes;
    const double weight = weight_at(data->weights, row);
    task->tested[at] += h == 0 ? weight : 0;
    if (first_largest(own->discriminants + i, job->classes, test.count) != truth) {
      task->wrong[h + at * (task->ncomp + 1)] += weight;
    }
  }
}

static void classify_variants(void *data, size_t first, size_t last, size_t thread) {
  const class_job *job = data;
  const class_task *task = job->task;
  const size_t classes = job->classes;
  const size_t splits = task->fits->splits;
  classifier own = {.weights = job->scratch + thread * job->scratch_cells};
  own.loadings = own.weights + classes;
  own.image = own.loadings + classes;
  own.inverse = own.image + classes;
  own.predictions = own.inverse + classes * classes;
  own.discriminants = own.predictions + job->most_rows * classes;
  for (own.place = first * splits; own.place < last * splits; own.place++) {
    own.variant = own.place / splits;
    own.part = &task->splits[own.place % splits];
    start_classifier(job, &own);
    for (size_t h = 0; h <= task->ncomp; h++) {
      if (h > 0) {
        add_component(job, &own, h - 1);
      }
      if (task->wrong || h == task->ncomp) {
        set_discriminants(job, &own);
      }
      if (task->wrong) {
        count_errors(job, &own, h);
      }
    }
    for (size_t k = 0; task->discriminants && k < classes; k++) {
      copy(own.discriminants + k * own.part->test.count, own.part->test.count,
           task->discriminants + own.part->first_test + k * task->fits->tested);
    }
  }
}

void discriminate(const context *ctx, const class_task *task) {
  class_job job = {ctx->kernels, task, larger(2, task->data->q), 0, NULL, 0};
  for (size_t s = 0; s < task->fits->splits; s++) {
    job.most_rows = larger(job.most_rows, task->splits[s].test.count);
  }
  const size_t variants = task->data->variants;
  const double work = 40.0 * (double)(task->fits->tested * job.classes * task->ncomp * variants);
  job.scratch_cells = padded(job.classes * (3 + job.classes + 2 * job.most_rows));
  job.scratch = new_doubles(ctx, smaller(threads_for(ctx, work), variants) * job.scratch_cells);
  run_parallel(ctx, variants, work, classify_variants, &job);
}
