#include "threads.h"

#include <stdlib.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

static long loading_process = 0;

void remember_process(void) { loading_process = (long)getpid(); }

int allowed_threads(int wanted) {
#ifdef _OPENMP
  /* OpenMP's thread pool does not survive a fork. */
  if ((long)getpid() != loading_process) {
    return 1;
  }
  const int threads = wanted > 0 ? wanted : omp_get_max_threads();
  const int limit = getenv("_R_CHECK_PACKAGE_NAME_") ? 2 : omp_get_thread_limit();
  return threads < limit ? threads : limit;
#else
  (void)wanted;
  return 1;
#endif
}

size_t threads_for(const context *ctx, double work) {
  const double useful = 1 + work / ctx->thread_work;
  return useful < ctx->threads ? (size_t)useful : (size_t)ctx->threads;
}

size_t run_parallel(const context *ctx, size_t items, double work, range_task *task, void *job) {
  const size_t threads = smaller(threads_for(ctx, work), items);
  if (threads <= 1) {
    task(job, 0, items, 0);
    return 1;
  }
#ifdef _OPENMP
#pragma omp parallel for num_threads((int)threads) schedule(static, 1)
#endif
  for (size_t thread = 0; thread < threads; thread++) {
    task(job, items * thread / threads, items * (thread + 1) / threads, thread);
  }
  return threads;
}
