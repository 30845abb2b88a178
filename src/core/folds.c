#include "folds.h"

#include <math.h>

fold *new_folds(const source *from, const route_kind *kind, size_t count, size_t with_x) {
  const size_t responses = from->y.view.cols;
  const size_t p = padded(from->data->p);
  const size_t n = kind->needs_weights ? padded(from->data->n) : 0;
  fold *folds = new_array(from->ctx, count, sizeof(fold));
  double *x_memory = new_doubles(from->ctx, 2 * p * with_x);
  double *y_memory = new_doubles(from->ctx, 2 * responses * count);
  double *weights = new_doubles(from->ctx, n * count);
  for (size_t f = 0; f < count; f++) {
    folds[f] = (fold){.weights = n ? weights + f * n : NULL,
                      .x_offset = f < with_x ? x_memory + 2 * f * p : NULL,
                      .x_factor = f < with_x ? x_memory + (2 * f + 1) * p : from->x.factor,
                      .y_offset = y_memory + 2 * f * responses,
                      .y_factor = y_memory + (2 * f + 1) * responses};
  }
  return folds;
}

static void weigh_rows(const source *from, fold *part) {
  const dataset *data = from->data;
  const row_list omit = part->split->omit;
  if (part->weights) {
    training_weights(data, part->split, part->weights);
    part->weight = from->ctx->kernels->deviate(data->n, part->weights, 0, NULL).sum;
    size_t rows = 0;
    for (size_t i = 0; i < data->n; i++) {
      rows += part->weights[i] > 0;
    }
    part->rows = rows;
    return;
  }
  part->weight = from->y.stats[0].weight;
  part->rows = (size_t)from->y.stats[0].rows - omit.count;
  for (size_t k = 0; k < omit.count; k++) {
    part->weight -= weight_at(data->weights, row_at(omit, k));
  }
}

static void measure_x(const source *from, fold *part) {
  const dataset *data = from->data;
  double squares = 0;
  size_t live = 0;
  for (size_t j = 0; j < data->p; j++) {
    const double size = data->x_is_kernel ? sqrt(fabs(data->x[j * (data->n + 1)]))
                                          : part->x_factor[j] * from->x.norm[j];
    squares += size * size;
    live += size > 0;
  }
  part->live = live;
  part->mean_square = squares / from->y.stats[0].weight;
}

void learn_folds(const source *from, const split *splits, fold *folds, size_t count,
                 size_t with_x) {
  for (size_t f = 0; f < count; f++) {
    folds[f].split = &splits[f];
    weigh_rows(from, &folds[f]);
    folds[f].distorted = !folds[f].weights && folds[f].weight < 1e-4 * from->y.stats[0].weight;
  }
  if (with_x > 0) {
    learn_columns(from->ctx, &from->x, true, folds, smaller(with_x, count));
  }
  learn_columns(from->ctx, &from->y, false, folds, count);
  for (size_t f = 0; f < count; f++) {
    if (f <= with_x) {
      measure_x(from, &folds[f]);
    } else {
      folds[f].live = folds[f - 1].live;
      folds[f].mean_square = folds[f - 1].mean_square;
    }
  }
}
