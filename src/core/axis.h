/* The positions of columns along an axis that rises or falls, such as wavelengths. */
#ifndef BRISKPLS_AXIS_H
#define BRISKPLS_AXIS_H

#include "context.h"

/* Writes the places (from 1) after which the axis jumps, as where a range was dropped, and returns
 * their number. A jump is five times both the steps beside it and the median step. */
size_t find_axis_gaps(const context *ctx, const double *axis, size_t count, int *gaps);

/* Moves each stretch onto the even grid that it would be but for `rounding`, if there is one. The
 * last of `ends` is `count`. */
void restore_even_grids(double *axis, size_t count, const int *ends, double rounding);

#endif
