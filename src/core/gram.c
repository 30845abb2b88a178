#include "gram.h"

#include "products.h"
#include "threads.h"

enum { PRIVATE_PANEL = 128, SHARED_PANEL = 512, PANELS_BETWEEN_CHECKS = 512, PRIVATE_ROWS = 512 };

typedef struct {
  const context *ctx;
  block x;
  const double *factor;
  double *panels;
  size_t stride;
  double *grams; /* one for each thread */
} gram_job;

static void pack_column(const gram_job *job, size_t j, double *to) {
  const kernel_table *kernels = job->ctx->kernels;
  kernels->standardize(job->x.rows, job->x.data + j * job->x.stride,
                       job->x.shift ? job->x.shift[j] : 0, job->factor ? job->factor[j] : 1, to);
}

static void pack_shared(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const gram_job *job = data;
  for (size_t j = first; j < last; j++) {
    pack_column(job, j, job->panels + j * job->stride);
  }
}

static void add_private(void *data, size_t first, size_t last, size_t thread) {
  const gram_job *job = data;
  const size_t n = job->x.rows;
  double *panel = job->panels + thread * PRIVATE_PANEL * job->stride;
  for (size_t left = first; left < last; left += PRIVATE_PANEL) {
    const size_t count = smaller(PRIVATE_PANEL, last - left);
    for (size_t j = 0; j < count; j++) {
      pack_column(job, left + j, panel + j * job->stride);
    }
    add_gram_rows(job->ctx->kernels, (block){panel, NULL, n, count, job->stride}, 0, n,
                  job->grams + thread * n * job->stride, job->stride);
  }
}

/* A small matrix fits each core's own cache, so each thread sums its own columns. */
void row_gram(const context *ctx, block x, const double *factor, double *gram, size_t stride) {
  const void *mark = ctx->mark();
  const size_t n = x.rows;
  const size_t threads = threads_for(ctx, (double)n * (double)n * (double)x.cols);
  const bool private_sums = n <= PRIVATE_ROWS && !gram_uses_blas(ctx, n);
  const size_t span = private_sums ? PANELS_BETWEEN_CHECKS * PRIVATE_PANEL : SHARED_PANEL;
  gram_job job = {ctx, x, NULL, NULL, padded(n), NULL};
  job.panels = new_doubles(ctx, job.stride * (private_sums ? threads * PRIVATE_PANEL : span));
  job.grams = private_sums ? new_zeros(ctx, threads * n * job.stride) : NULL;
  clear(gram, n * stride);
  for (size_t left = 0; left < x.cols; left += span) {
    job.x = block_cols(x, left, smaller(span, x.cols - left));
    job.factor = factor ? factor + left : NULL;
    const double cells = (double)n * (double)job.x.cols;
    if (private_sums) {
      run_parallel(ctx, job.x.cols, cells * (double)n, add_private, &job);
    } else {
      run_parallel(ctx, job.x.cols, work_beside_gram(ctx, n, 16 * cells), pack_shared, &job);
      add_gram(ctx, (block){job.panels, NULL, n, job.x.cols, job.stride}, gram, stride);
    }
    checkpoint(ctx);
  }
  for (size_t k = 0; private_sums && k < threads * n; k++) {
    ctx->kernels->add_scaled(n, 1, job.grams + k * job.stride, gram + k % n * stride);
  }
  mirror_lower(ctx, gram, n, stride);
  ctx->release(mark);
}
