/* From held-out scores to PRESS, Q2 and the number of components to keep. */
#ifndef BRISKPLS_CRITERION_H
#define BRISKPLS_CRITERION_H

#include "engine.h"

/* Sums of weighted squared errors, for counts 0 to ncomp. */
typedef struct {
  double *by_response; /* (ncomp + 1) x q x variants, averaged over the repeats */
  double *by_repeat;   /* (ncomp + 1) x repeats x variants, pooled */
  double *spread;      /* (ncomp + 1) x variants: the pooled sum's standard error; or NULL */
} errors;

/* Errors on the splits' test rows, from the scores, loadings and means in `fits`.
 * The splits make `repeats` equal rounds over the same rows. `pooling` holds the
 * responses' weights, q x variants. */
void sum_errors(const context *ctx, const dataset *data, const split *splits, const results *fits,
                size_t ncomp, size_t repeats, const double *pooling, const errors *out);

/* The first variant's predictions, tested x q, with `count` of the `ncomp` components. */
void predict_held_out(const context *ctx, const split *splits, const results *fits, size_t q,
                      size_t ncomp, size_t count, double *predictions);

/* Tenenhaus's PRESS, (ncomp + 1) x q: x and y are deflated by the components of the
 * fit to all rows, and only the next component is cross-validated. `whole` holds that
 * fit as its one split. The row for count 0 is left alone. */
engine_status residual_press(const context *ctx, const dataset *data, const options *opts,
                             const results *whole, const split *splits, size_t count,
                             size_t repeats, double *press);

typedef enum { SELECT_MIN, SELECT_ONE_SE, SELECT_Q2, SELECT_Q2_ANY } selection;

typedef struct {
  size_t counts; /* ncomp + 1 */
  size_t q;
  const double *press; /* counts x q */
  const double *ss;    /* counts x q: residual sums of squares of the fit to all rows */
  const double *spread;
  const double *pooling;
} curve;

/* Q2 = 1 - PRESS_h / SS_0 and Q2_h = 1 - PRESS_h / SS_(h-1), each counts x (q + 1):
 * the responses, then their pool. NaN where there is nothing to explain. */
void q2_values(const curve *sums, double *q2, double *q2h);

/* The count that a rule keeps, at most `most`. */
size_t select_count(const curve *sums, const double *q2h, selection rule, double limit,
                    size_t most);

#endif
