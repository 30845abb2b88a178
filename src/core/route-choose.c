/* Chooses a route from the shape, the options and the kernels; never from a timing.
 * The routes' constants are fitted to the times that bench/routes.R records. */
#include <math.h>
#include <string.h>

#include "recurrence.h"

static const route_kind *const routes[] = {&rows_route, &columns_route, &xtx_route, &xxt_route,
                                           &axes_route};

static const double cached_cells = 4.3e6;

double pass_cost(const shape *size, double cells, double count) {
  const double read = size->slow_read * fmin(1, fmax(0.33, cells / cached_cells));
  /* Reading and arithmetic overlap in part. */
  return cells * sqrt(read * read + 4.8 * count * count);
}

double batches_cost(const shape *size, double cells, double width) {
  return size->batches *
         pass_cost(size, cells, width * size->splits * size->variants / size->batches);
}

/* A route's own cost, and what depends only on its space: the recurrence's sums, and the passes
 * that give scores in variable space, or loadings and rotations in sample space. */
static double total_cost(const source *from, const route_kind *kind, shape size,
                         const results *out) {
  const double problems = size.splits * size.variants;
  size.batches = ceil(problems / (double)batch_capacity(from, kind, out, (size_t)problems));
  const double columns = kind == &axes_route ? fmin(size.n, size.p) : size.p;
  const double sums = problems * (kind->sample_space ? size.n : columns) * size.ncomp *
                      (13 * size.ncomp + 400 + size.q * (33 + 5.5 * size.q));
  /* Several responses are mixed by an eigenvector, which variable space finds on the smaller side.
   */
  const double side = kind->sample_space ? size.q : fmin(size.q, columns);
  const double mixes = problems * size.ncomp * 15 * side * side * side;
  const double weights = kind->needs_weights ? 60 * size.n * size.splits : 0;
  const double report =
      kind->sample_space ? 1.7 * pass_cost(&size, size.n * size.p, size.ncomp)
                         : size.tested * (30 + columns * (80 + 2.1 * size.ncomp * size.variants)) +
                               60 * columns * size.splits;
  return kind->cost(&size) + sums + mixes + weights + report;
}

static shape measure(const source *from, const split *splits, size_t count) {
  const dataset *data = from->data;
  shape size = {.n = (double)data->n,
                .p = (double)data->p,
                .q = (double)data->q,
                .ncomp = (double)from->opts->ncomp,
                .splits = (double)count,
                .variants = (double)data->variants,
                .scaled = from->opts->scale_x != SCALE_NONE,
                .tuned_blas = from->ctx->tuned_blas,
                .slow_read = from->ctx->kernels->width > 2 ? 22 : 10};
  if (from->opts->method == METHOD_PCR) {
    size.ncomp = 3 * size.ncomp + 30;
  }
  for (size_t s = 0; s < count; s++) {
    size.omitted += (double)splits[s].omit.count;
    size.tested += (double)splits[s].test.count;
    size.most_omitted = fmax(size.most_omitted, (double)splits[s].omit.count);
    size.resampled = size.resampled || splits[s].counts;
  }
  return size;
}

const route_kind *choose_route(const source *from, const split *splits, size_t count,
                               const results *out, bool may_turn, const route_kind *begun,
                               size_t done) {
  if (from->data->x_is_kernel) {
    return &xxt_route;
  }
  if (from->data->is_summary) {
    return from->data->p <= from->data->n ? &xtx_route : &xxt_route;
  }
  shape size = measure(from, splits, count);
  size.may_turn = may_turn && !size.scaled && !size.resampled && !from->data->weights &&
                  !out->coefficients && !out->x_residuals;
  const char *wanted = from->opts->route;
  const route_kind *best = &rows_route;
  double least = INFINITY;
  for (size_t k = 0; k < sizeof routes / sizeof routes[0]; k++) {
    double cost = total_cost(from, routes[k], size, out);
    if (routes[k] == begun) {
      shape spent = size;
      spent.ncomp = from->opts->method == METHOD_PCR ? 0 : (double)done;
      cost -= total_cost(from, begun, spent, out);
    }
    if (wanted && strcmp(wanted, routes[k]->name) == 0 && isfinite(cost)) {
      return routes[k];
    }
    if (cost < least) {
      least = cost;
      best = routes[k];
    }
  }
  return best;
}
