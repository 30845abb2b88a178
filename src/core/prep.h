/* The arithmetic of preprocessing. Matrices that are written have x's shape, and NaN
 * stands for a missing cell. */
#ifndef BRISKPLS_PREP_H
#define BRISKPLS_PREP_H

#include "context.h"

typedef enum { SIZE_LENGTH, SIZE_SUM, SIZE_MAX_ABS, SIZE_GAPS } row_size;

/* Each row's Euclidean length, sum of absolute values, largest one, or number of missing cells
 * (infinite if a cell is). Only a length may have a trend taken away first. `factors`, if not NULL,
 * multiply the columns for a length; for other sizes a zero leaves its column out. */
void measure_rows(const context *ctx, block x, row_trend trend, const double *factors,
                  row_size kind, double *sizes);

/* out[i, j] = x[i, j] * factors[i] */
void scale_rows(const context *ctx, block x, const double *factors, double *out);

/* Of positions on an axis that rises or falls. */
size_t count_distinct(const double *axis, size_t count);

/* Powers 0 to `order` of an axis that rises or falls, once it is mapped to [-1, 1]. */
void axis_powers(const double *axis, size_t columns, size_t order, double *powers);

/* Gives each row mean zero and standard deviation one. Stops at a row that is flat but for
 * rounding, and returns the number of rows before it. */
size_t standardize_rows(const context *ctx, block x, double *out);

/* Writes an orthonormal `basis` whose last vector is the part of the reference that the dense
 * trend lacks, and the reference's own `amount` of it. False if a vector adds only rounding. */
bool add_reference(const context *ctx, block trend, const double *reference, double *basis,
                   double *amount);

typedef struct {
  block basis;             /* orthonormal; columns x terms */
  const double *reference; /* may be NULL; else the basis is from add_reference() */
  double reference_amount;
} row_correction;

/* Takes the basis out of each row. With a reference, divides the rest by the row's multiple of it,
 * and adds it. Stops at a row whose multiple is rounding error; returns the number before it. */
size_t correct_rows(const context *ctx, block x, const row_correction *by, double *out);

/* Each row's median of x / reference, over the cells present whose reference is not 0. */
void median_quotients(const context *ctx, block x, const double *reference, double *quotients);

/* Output column j is a weighted sum of `width` columns from starts[j] on. */
typedef struct {
  size_t width;
  const int *starts;
  double *weights; /* width x columns */
} row_filter;

/* Centres a window on each column, as far as its stretch allows. The last of `ends` is `columns`.
 */
void place_windows(const int *ends, size_t columns, int width, int *starts);

/* Sets the weights that give derivative `deriv`, at axis[j], of the least squares
 * polynomial through window j. False if one has too few distinct positions for that. */
bool design_polynomial_filter(const context *ctx, const double *axis, size_t columns, size_t order,
                              size_t deriv, const row_filter *filter);

void filter_rows(const context *ctx, block x, const row_filter *filter, double *out);

/* Takes away Eilers and Boelens's baseline. Returns false if it cannot be solved for. */
bool remove_baseline(const context *ctx, block x, double smoothness, double asymmetry,
                     size_t rounds, double *out);

typedef enum { LEARN_MEAN, LEARN_MEDIAN, LEARN_MINIMUM, LEARN_LOG_MEAN, LEARN_POWER } column_lesson;

/* One value for each column of x + offset, from the rows of positive weight (NULL for ones).
 * Only the mean needs complete columns. The last two pass over cells that are not positive. */
void summarize_columns(const context *ctx, block x, double offset, const double *weights,
                       column_lesson lesson, double *values);

/* Box-Cox of x + offset, with a power and a mean logarithm m for each column:
 * (exp(power (log x - m)) - 1) / power * scale + level. Cells not positive become -Inf. */
typedef struct {
  double offset;
  const double *powers;
  const double *log_means;
  const double *scales;
  const double *levels;
} power_transform;

void transform_cells(const context *ctx, block x, const power_transform *transform, double *out);

/* Replaces missing cells by their column's fill. */
void fill_cells(const context *ctx, block x, const double *fills, double *out);

#endif
