#define _GNU_SOURCE /* NOLINT: the system's own name */
#include "threads.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef __linux__
#include <sched.h>
#endif

static long loading_process = 0;
static bool is_under_check = false;

void remember_process(void) {
  loading_process = (long)getpid();
  is_under_check = getenv("_R_CHECK_PACKAGE_NAME_") != NULL;
}

int allowed_threads(int wanted) {
#ifdef _OPENMP
  /* OpenMP's thread pool does not survive a fork. */
  if ((long)getpid() != loading_process) {
    return 1;
  }
  const int threads = wanted > 0 ? wanted : omp_get_max_threads();
  const int limit = is_under_check ? 2 : omp_get_thread_limit();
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

/* A threaded BLAS keeps the other cores spinning for a while after each call. Linux then wakes our
 * workers on the main thread's core, where each waits out the other's spin: 4 ms for every loop.
 * So the main thread gives way until the workers have started, and they move off its core. */
#if defined(_OPENMP) && defined(__linux__)
static int current_core(void) { return sched_getcpu(); }

static void leave_core(int core) {
  cpu_set_t allowed;
  if (core >= 0 && core == current_core() && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    cpu_set_t others = allowed;
    CPU_CLR((size_t)core, &others);
    sched_setaffinity(0, sizeof others, &others);
    sched_setaffinity(0, sizeof allowed, &allowed);
  }
}

static void spread_out(int main_core, atomic_int *started) {
  ++*started;
  if (omp_get_thread_num() > 0) {
    leave_core(main_core);
  }
}

static void await_team(const atomic_int *started) {
  while (*started < omp_get_num_threads()) {
    sched_yield();
  }
}
#else
static int current_core(void) { return -1; }
static void spread_out(int main_core, const atomic_int *started) { (void)main_core, (void)started; }
static void await_team(const atomic_int *started) { (void)started; }
#endif

size_t run_parallel(const context *ctx, size_t items, double work, range_task *task, void *job) {
  const size_t threads = smaller(threads_for(ctx, work), items);
  if (threads <= 1) {
    task(job, 0, items, 0);
    return 1;
  }
  const int main_core = current_core();
  atomic_int started = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads((int)threads)
#endif
  {
    spread_out(main_core, &started);
#ifdef _OPENMP
#pragma omp for schedule(static, 1) nowait
#endif
    for (size_t thread = 0; thread < threads; thread++) {
      task(job, items * thread / threads, items * (thread + 1) / threads, thread);
    }
    await_team(&started);
  }
  return threads;
}
