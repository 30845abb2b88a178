/* Visits several lists of rows in one pass over a column-major matrix. */
#ifndef BRISKPLS_SWEEP_H
#define BRISKPLS_SWEEP_H

#include "types.h"

typedef struct {
  block x;
  block y;               /* appended to each row of x; may have no columns */
  const double *weights; /* rows are multiplied by their square roots; may be NULL */
  const double *origins; /* or NULL: for each list, shifts of x and y to use in place of theirs */
} row_source;

/* Column k of `rows` holds row number `first + k` of list `list`. A visitor may be inside a
 * thread, so it must compute through `ctx`, allocate nothing, and add only to its lane's sums. */
typedef void row_visitor(const context *ctx, void *state, size_t lane, size_t list, size_t first,
                         block rows);

/* How many lanes should each take their own stretch of the rows, if each needs `cells` of sums
 * of its own. With one lane, all threads share every product instead. */
size_t sweep_lanes(const context *ctx, block x, const row_list *lists, size_t count, size_t cells);

void sweep_rows(const context *ctx, row_source from, const row_list *lists, size_t count,
                size_t lanes, row_visitor *visit, void *state);

#endif
