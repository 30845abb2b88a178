/* Chooses a route from the shape, the options and the kernels; never from a timing. */
#include <math.h>
#include <string.h>

#include "route.h"

static const route_kind *const routes[] = {&rows_route, &columns_route, &xtx_route, &xxt_route,
                                           &axes_route};

static const double cached_cells = 4e6;
static const double vectors_in_a_pass = 96;

double pass_cost(const shape *size, double cells, double count) {
  const double read = size->slow_read * fmin(1, fmax(0.25, cells / cached_cells));
  const double passes = ceil(count / vectors_in_a_pass);
  /* Reading and arithmetic overlap in part. */
  return cells * hypot(read * passes, 2.3 * count);
}

/* What does not depend on the route, but on its space: the recurrence's own sums, and the
 * passes that give scores in variable space, or loadings and rotations in sample space. */
static double total_cost(const route_kind *kind, const shape *size) {
  const double columns = kind == &axes_route ? fmin(size->n, size->p) : size->p;
  const double length = kind->sample_space ? size->n : columns;
  const double sums = size->splits * size->variants * length * size->ncomp *
                      (12 * size->ncomp + 150 + size->q * (60 + 3 * size->q));
  const double pass = pass_cost(size, size->n * size->p, size->ncomp);
  const double scores = size->omitted * columns * (80 + 3 * size->ncomp * size->variants);
  return kind->cost(size) + sums + (kind->sample_space ? pass : scores);
}

static shape measure(const source *from, const split *splits, size_t count, const results *out) {
  const dataset *data = from->data;
  shape size = {.n = (double)data->n,
                .p = (double)data->p,
                .q = (double)data->q,
                .ncomp = (double)from->opts->ncomp,
                .splits = (double)count,
                .variants = (double)data->variants,
                .scaled = from->opts->scale_x != SCALE_NONE,
                .tuned_blas = from->ctx->tuned_blas,
                .slow_read = 5.0 * (double)from->ctx->kernels->width};
  if (from->opts->method == METHOD_PCR) {
    size.ncomp = 3 * size.ncomp + 30;
  }
  for (size_t s = 0; s < count; s++) {
    size.omitted += (double)splits[s].omit.count;
    size.most_omitted = fmax(size.most_omitted, (double)splits[s].omit.count);
    size.resampled = size.resampled || splits[s].counts;
  }
  size.may_turn = !size.scaled && !size.resampled && !data->weights && !out->coefficients &&
                  !out->x_residuals && !(out->model && count == 1);
  return size;
}

const route_kind *choose_route(const source *from, const split *splits, size_t count,
                               const results *out) {
  if (from->data->x_is_kernel) {
    return &xxt_route;
  }
  if (from->data->is_summary) {
    return from->data->p <= from->data->n ? &xtx_route : &xxt_route;
  }
  const shape size = measure(from, splits, count, out);
  const route_kind *best = &rows_route;
  for (size_t k = 0; k < sizeof routes / sizeof routes[0]; k++) {
    const double cost = total_cost(routes[k], &size);
    const char *wanted = from->opts->route;
    if (wanted && strcmp(wanted, routes[k]->name) == 0 && isfinite(cost)) {
      return routes[k];
    }
    if (cost < total_cost(best, &size)) {
      best = routes[k];
    }
  }
  return best;
}
