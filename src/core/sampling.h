/* Splits rows so that a set spans the data: Kennard-Stone, SPXY and duplex. */
#ifndef BRISKPLS_SAMPLING_H
#define BRISKPLS_SAMPLING_H

#include "context.h"

typedef struct {
  block x;
  block y;         /* no columns, except for SPXY */
  const int *next; /* for each row, the next row of its group, in a ring; from 0 */
  size_t sizes[2]; /* of the training set, and of duplex's test set (else 0) */
} sampling_task;

/* Each set starts from the two free rows furthest apart. Then they take turns to add the
 * row furthest from their own, with its group, until one has its size. `picks` receives
 * each set's rows in order, x.rows apart, and `counts` their numbers. */
void pick_rows(const context *ctx, const sampling_task *task, int *picks, size_t counts[2]);

#endif
