#include "products.h"

#include <math.h>

#include "blas.h"
#include "threads.h"

enum {
  ROW_GRAIN = 32,    /* rows in the tallest register tile */
  VECTOR_GRAIN = 12, /* a whole number of register tiles in every variant */
  VECTOR_PANEL = 96,
  ROW_PANEL = 2048,
  GRAM_DEPTH = 128,
  GRAM_WIDTH = 504,
  BLAS_GRAM_SIZE = 1024,
  HALVED_SIZE = 400, /* from here on one vector waits on memory */
  MIRROR_TILE = 16
};

typedef struct {
  const kernel_table *kernels;
  block a;
  operand z;
  double *out;
  size_t out_stride;
  bool overwrite;
} product_job;

static size_t grains(size_t count, size_t grain) { return (count + grain - 1) / grain; }

/* Reading the block costs about as much as four more vectors would. */
static double product_work(block a, operand z) {
  return 2.0 * (double)a.rows * (double)a.cols * (double)(z.count + 4);
}

static void multiply_part(const product_job *job, size_t top, size_t bottom, size_t left,
                          size_t right) {
  for (size_t v = left; v < right; v += VECTOR_PANEL) {
    const operand z = operand_part(job->z, v, smaller(VECTOR_PANEL, right - v));
    const size_t panel = z.count > 24 ? ROW_PANEL / 4 : ROW_PANEL;
    for (size_t i = top; i < bottom; i += panel) {
      const block a = block_rows(job->a, i, smaller(panel, bottom - i));
      double *out = job->out + i + v * job->out_stride;
      for (size_t k = 0; job->overwrite && k < z.count; k++) {
        clear(out + k * job->out_stride, a.rows);
      }
      job->kernels->combine(a, z, out, job->out_stride);
    }
  }
}

static void multiply_rows(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const product_job *job = data;
  multiply_part(job, first * ROW_GRAIN, smaller(last * ROW_GRAIN, job->a.rows), 0, job->z.count);
}

static void multiply_vectors(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const product_job *job = data;
  multiply_part(job, 0, job->a.rows, first * VECTOR_GRAIN,
                smaller(last * VECTOR_GRAIN, job->z.count));
}

static void run_product(const context *ctx, product_job job) {
  const double work = product_work(job.a, job.z);
  if (job.z.count >= (size_t)ctx->threads * 4 * VECTOR_GRAIN && job.a.rows < ROW_PANEL) {
    run_parallel(ctx, grains(job.z.count, VECTOR_GRAIN), work, multiply_vectors, &job);
  } else {
    run_parallel(ctx, grains(job.a.rows, ROW_GRAIN), work, multiply_rows, &job);
  }
}

void multiply(const context *ctx, block a, operand z, double *out, size_t out_stride) {
  const bool blas_is_faster = ctx->tuned_blas && ctx->kernels->width <= 2;
  if (blas_is_faster && !a.shift && z.step == 1 && z.count >= VECTOR_GRAIN && a.rows > 0 &&
      a.cols > 0) {
    blas_multiply(a, z, out, out_stride);
  } else {
    run_product(ctx, (product_job){ctx->kernels, a, z, out, out_stride, true});
  }
}

void add_product(const context *ctx, block a, operand z, double *out, size_t out_stride) {
  run_product(ctx, (product_job){ctx->kernels, a, z, out, out_stride, false});
}

typedef struct {
  const kernel_table *kernels;
  block a;
  const double *z;
  double *sums; /* for each thread */
} symmetric_job;

/* A strip of columns serves, below the diagonal, for its mirror image too. */
static void add_strip(const symmetric_job *job, size_t left, double *sums) {
  const block strip = block_cols(job->a, left, smaller(RELAY_WIDTH, job->a.cols - left));
  const size_t foot = left + strip.cols;
  job->kernels->combine(block_rows(strip, left, strip.cols), vectors(job->z + left, 1, 0),
                        sums + left, 0);
  if (foot < strip.rows) {
    const block below = block_rows(strip, foot, strip.rows - foot);
    double dots[RELAY_WIDTH];
    job->kernels->relay(below, job->z + foot, dots, below, job->z + left, sums + foot);
    job->kernels->add_scaled(RELAY_WIDTH, 1, dots, sums + left);
  }
}

/* Item k is the strip k from each end, so that all are equally long. */
static void multiply_strips(void *data, size_t first, size_t last, size_t thread) {
  const symmetric_job *job = data;
  const size_t strips = grains(job->a.cols, RELAY_WIDTH);
  double *sums = job->sums + thread * padded(job->a.rows);
  clear(sums, job->a.rows);
  for (size_t k = first; k < last; k++) {
    add_strip(job, k * RELAY_WIDTH, sums);
  }
  for (size_t k = larger(last, strips - last); k < strips - first; k++) {
    add_strip(job, k * RELAY_WIDTH, sums);
  }
}

void multiply_symmetric(const context *ctx, block a, operand z, double *out, size_t out_stride) {
  if (z.count != 1 || a.rows < HALVED_SIZE) {
    multiply(ctx, a, z, out, out_stride);
    return;
  }
  const void *mark = ctx->mark();
  const size_t stride = padded(a.rows);
  symmetric_job job = {ctx->kernels, a, z.data, new_doubles(ctx, (size_t)ctx->threads * stride)};
  const size_t items = grains(grains(a.cols, RELAY_WIDTH), 2);
  const size_t threads = run_parallel(ctx, items, product_work(a, z), multiply_strips, &job);
  copy(job.sums, a.rows, out);
  for (size_t thread = 1; thread < threads; thread++) {
    ctx->kernels->add_scaled(a.rows, 1, job.sums + thread * stride, out);
  }
  ctx->release(mark);
}

static void cross_columns(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const product_job *job = data;
  const block a = block_cols(job->a, first, last - first);
  for (size_t v = 0; v < job->z.count; v += VECTOR_PANEL / 2) {
    const operand u = operand_part(job->z, v, smaller(VECTOR_PANEL / 2, job->z.count - v));
    job->kernels->cross(a, u, job->out + first + v * job->out_stride, job->out_stride);
  }
}

void add_cross(const context *ctx, block a, operand u, double *out, size_t out_stride) {
  product_job job = {ctx->kernels, a, u, out, out_stride, false};
  run_parallel(ctx, a.cols, product_work(a, u), cross_columns, &job);
}

/* The row above which lies `share` of a lower triangle's area, in whole grains from its foot. */
static size_t triangle_row(size_t size, double share) {
  const size_t below = (size_t)lround((double)size * (1 - sqrt(share)) / ROW_GRAIN) * ROW_GRAIN;
  return share > 0 && below < size ? size - below : 0;
}

void add_gram_rows(const kernel_table *kernels, block a, size_t top, size_t bottom, double *gram,
                   size_t gram_stride) {
  for (size_t k = 0, depth = 0; k < a.cols; k += depth) {
    depth = a.cols - k < GRAM_DEPTH + GRAM_DEPTH * 2 / 3 ? a.cols - k : GRAM_DEPTH;
    const block slab = block_cols(a, k, depth);
    for (size_t left = 0; left < bottom; left += GRAM_WIDTH) {
      /* A short strip is slow, so it goes first, where the triangle is narrow. */
      for (size_t i = top, height = 0; i < bottom; i += height) {
        height = (bottom - i - 1) % kernels->strip + 1;
        if (i + height > left) {
          const operand transposed = {slab.data + left, smaller(GRAM_WIDTH, i + height - left),
                                      slab.stride, 1};
          kernels->combine(block_rows(slab, i, height), transposed, gram + i + left * gram_stride,
                           gram_stride);
        }
      }
    }
  }
}

static void gram_pieces(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const product_job *job = data;
  const size_t size = job->a.rows;
  const double pieces = (double)job->z.count;
  const size_t top = triangle_row(size, (double)first / pieces);
  const size_t bottom = triangle_row(size, (double)last / pieces);
  add_gram_rows(job->kernels, job->a, top, bottom, job->out, job->out_stride);
}

/* BLAS's threads stand idle while ours centre its input, and the reverse, which only a large
 * product repays. The AVX-512 kernel runs at the processor's peak, so it is never beaten. */
bool gram_uses_blas(const context *ctx, size_t size) {
  const size_t width = ctx->kernels->width;
  return ctx->tuned_blas && (width <= 2 || (width == 4 && size >= BLAS_GRAM_SIZE));
}

double work_beside_gram(const context *ctx, size_t size, double work) {
  return gram_uses_blas(ctx, size) ? 0 : work;
}

void add_gram(const context *ctx, block a, double *gram, size_t gram_stride) {
  if (gram_uses_blas(ctx, a.rows)) {
    blas_add_gram(a, gram, gram_stride);
    return;
  }
  const double work = (double)a.rows * (double)a.rows * (double)a.cols;
  const size_t pieces = threads_for(ctx, work);
  product_job job = {ctx->kernels, a, {NULL, pieces, 0, 0}, gram, gram_stride, false};
  run_parallel(ctx, pieces, work, gram_pieces, &job);
}

typedef struct {
  double *gram;
  size_t size;
  size_t stride;
} mirror_job;

static void mirror_tiles(void *data, size_t first, size_t last, size_t thread) {
  (void)thread;
  const mirror_job *job = data;
  for (size_t left = first * MIRROR_TILE; left < last * MIRROR_TILE; left += MIRROR_TILE) {
    for (size_t i = left; i < job->size; i++) {
      for (size_t j = left; j < smaller(left + MIRROR_TILE, i); j++) {
        job->gram[j + i * job->stride] = job->gram[i + j * job->stride];
      }
    }
  }
}

void mirror_lower(const context *ctx, double *gram, size_t size, size_t stride) {
  mirror_job job = {gram, size, stride};
  run_parallel(ctx, grains(size, MIRROR_TILE), 8.0 * (double)size * (double)size, mirror_tiles,
               &job);
}
