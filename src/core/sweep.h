/* Visits several lists of rows in one pass over a column-major matrix. */
#ifndef BRISKPLS_SWEEP_H
#define BRISKPLS_SWEEP_H

#include "engine.h"

typedef struct {
  block x;
  block y;               /* appended to each row of x; may have no columns */
  const double *weights; /* rows are multiplied by their square roots; may be NULL */
  const double *origins; /* or NULL: for each list, shifts of x and y to use in place of theirs */
} row_source;

/* Column k of `rows` holds row number `first + k` of list `list`. Runs on the
 * main thread. */
typedef void row_visitor(void *state, size_t list, size_t first, block rows);

void sweep_rows(const context *ctx, row_source from, const row_list *lists, size_t count,
                row_visitor *visit, void *state);

#endif
