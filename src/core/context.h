/* What the core needs from its host: memory, a way to be interrupted, and the
 * facts of the machine. Only the main thread may allocate or call checkpoint(). */
#ifndef BRISKPLS_CONTEXT_H
#define BRISKPLS_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../kernels/kernels.h"

typedef struct {
  /* Memory lives until release() is given an earlier mark(), or the call ends.
   * allocate() does not return on failure, nor report() on an interrupt. */
  void *(*allocate)(size_t count, size_t size);
  void *(*mark)(void);
  void (*release)(const void *mark);
  void (*report)(void *host, double share_done);
  void *host;
  const kernel_table *kernels;
  int threads;
  double thread_work; /* arithmetic that pays for one more thread */
  bool tuned_blas;
} context;

/* Aligned to a cache line. */
void *new_array(const context *ctx, size_t count, size_t size);
double *new_doubles(const context *ctx, size_t count);
double *new_zeros(const context *ctx, size_t count);

/* Asks for large pages under a fresh buffer: filling it then takes far fewer faults. */
void prefer_large_pages(void *memory, size_t bytes);

void clear(double *values, size_t count);
void copy(const double *from, size_t count, double *to);

/* A stride of whole cache lines that does not map columns to the same cache sets. */
size_t padded(size_t length);

/* A value in [0, 1) from a fixed linear congruential stream, which leaves the host's alone. */
static inline double next_uniform(uint64_t *state) {
  *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (double)(*state >> 32U) / 4294967296.0;
}

/* Lets the host interrupt, without news of progress. */
static inline void checkpoint(const context *ctx) { ctx->report(ctx->host, -1); }

#endif
