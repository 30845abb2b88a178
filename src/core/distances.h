/* Distances between rows, a tile at a time, so that memory stays linear in their number. */
#ifndef BRISKPLS_DISTANCES_H
#define BRISKPLS_DISTANCES_H

#include "context.h"

enum { TILE_ROWS = 256, TILE_OTHERS = 48 };

/* Rows as points: centred, with x's columns and then y's. Without y a "distance" is the
 * squared Euclidean one. With y it is the sum of the two Euclidean distances, each divided
 * by its largest value. */
typedef struct {
  double *values;  /* in tiles of TILE_ROWS rows, each column-major */
  double *squares; /* of each row's x, then of each row's y; `room` apart */
  size_t count;
  size_t room;
  size_t widths[2];
} points;

/* `y` may have no columns. */
points new_points(const context *ctx, block x, block y);

/* Room for `room` points like these, and none in it yet. */
points empty_points(const context *ctx, const points *like, size_t room);

void append_point(points *to, const points *from, size_t row);

/* Distances that differ by less than this count as tied. */
double tie_margin(const points *all);

/* Lowers nearest[i] to the distance from point i to any of `others`. */
void lower_nearest(const context *ctx, const points *all, const points *others, double *nearest);

/* The two rows that lie furthest apart, the later one first, among those not `taken` (which
 * may be NULL). At least one must be left. Returns their distance. */
double farthest_pair(const context *ctx, const points *all, const bool *taken, size_t pair[2]);

#endif
