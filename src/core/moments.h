/* Reduces rows to all that PLS needs of them, in one pass. */
#ifndef BRISKPLS_MOMENTS_H
#define BRISKPLS_MOMENTS_H

#include "types.h"

/* Over x's columns and then y's. */
typedef struct {
  double *weight;
  double *means;
  double *squares; /* cross-products about the means, both triangles */
} moments;

/* Fills one `out` for each list of rows; none may be empty. A cell that is not finite makes
 * its column's mean so. */
void sum_moments(const context *ctx, const dataset *data, const row_list *lists, size_t count,
                 const moments *out);

#endif
