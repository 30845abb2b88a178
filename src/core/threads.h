/* The thread policy, and the one parallel loop. */
#ifndef BRISKPLS_THREADS_H
#define BRISKPLS_THREADS_H

#include "context.h"

/* Call once at load, so that a forked child can be told from its parent. */
void remember_process(void);

/* The threads to use, given the user's wish (0 for none). */
int allowed_threads(int wanted);

/* The threads that `work` floating-point operations keep busy. */
size_t threads_for(const context *ctx, double work);

/* Handles items first to last - 1. `thread` is below ctx->threads and tells whose
 * scratch memory to use. A task calls neither the host nor BLAS. */
typedef void range_task(void *job, size_t first, size_t last, size_t thread);

/* Gives each thread one contiguous range of the items; returns how many ran. */
size_t run_parallel(const context *ctx, size_t items, double work, range_task *task, void *job);

#endif
