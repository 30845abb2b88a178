#include "context.h"

#include <stdint.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

enum { CACHE_LINE = 64, LINE_DOUBLES = 8 };

static size_t gap_to_boundary(const void *memory, size_t boundary) {
  return (boundary - (uintptr_t)memory % boundary) % boundary;
}

void prefer_large_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const size_t page = (size_t)2 << 20U;
  const size_t gap = gap_to_boundary(memory, page);
  if (bytes >= gap + page) {
    madvise((char *)memory + gap, (bytes - gap) / page * page, MADV_HUGEPAGE);
  }
#else
  (void)memory;
  (void)bytes;
#endif
}

void *new_array(const context *ctx, size_t count, size_t size) {
  char *memory = ctx->allocate(count + CACHE_LINE / size + 1, size);
  prefer_large_pages(memory, count * size);
  return memory + gap_to_boundary(memory, CACHE_LINE);
}

double *new_doubles(const context *ctx, size_t count) {
  return new_array(ctx, count, sizeof(double));
}

double *new_zeros(const context *ctx, size_t count) {
  double *values = new_doubles(ctx, count);
  clear(values, count);
  return values;
}

void clear(double *values, size_t count) {
  if (count > 0) {
    memset(values, 0, count * sizeof(double));
  }
}

void copy(const double *from, size_t count, double *to) {
  if (count > 0) {
    memcpy(to, from, count * sizeof(double));
  }
}

size_t padded(size_t length) {
  const size_t lines = (length + LINE_DOUBLES - 1) / LINE_DOUBLES;
  return (lines % 8 == 0 ? lines + 1 : lines) * LINE_DOUBLES;
}
