/* What turns a route's plain product into a fold's own. */
#include "route.h"

void before_product(const route *way, const problem *task, const double *vector, double *in) {
  const source *from = way->from;
  const kernel_table *kernels = from->ctx->kernels;
  const fold *part = task->fold;
  if (!way->kind->sample_space) {
    kernels->product(from->data->p, 1, part->x_factor, vector, in);
    return;
  }
  const size_t n = from->data->n;
  if (in != vector) {
    copy(vector, n, in);
  }
  if (from->opts->center) {
    kernels->add_scaled(n, -kernels->deviate(n, in, 0, NULL).sum / part->weight, part->weights, in);
  }
}

void after_product(const route *way, const problem *task, const double *in, double *out) {
  const source *from = way->from;
  const kernel_table *kernels = from->ctx->kernels;
  const fold *part = task->fold;
  if (!way->kind->sample_space) {
    const size_t p = from->data->p;
    kernels->add_scaled(p, -part->weight * kernels->dot(p, part->x_offset, in), part->x_offset,
                        out);
    kernels->product(p, 1, part->x_factor, out, out);
  } else if (from->opts->center) {
    const size_t n = from->data->n;
    kernels->standardize(n, out, kernels->dot(n, part->weights, out) / part->weight, 1, out);
  }
}
