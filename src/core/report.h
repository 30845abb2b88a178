/* Writes solved problems into the engine's results, in the data's own units. */
#ifndef BRISKPLS_REPORT_H
#define BRISKPLS_REPORT_H

#include "deflation.h"

/* `extras` is NULL except after deflation. The batch is spent afterwards. */
void report_batch(const source *from, bool sample_space, const batch *work,
                  const deflation_extras *extras, const results *out);

/* The batch's first problem as the model, but for the scores of variable space. */
void report_model(const source *from, bool sample_space, const batch *work,
                  const deflation_extras *extras, const model *to);

#endif
