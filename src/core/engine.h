/* The engine: fits every split of the rows, for every variant of y, in step. */
#ifndef BRISKPLS_ENGINE_H
#define BRISKPLS_ENGINE_H

#include "types.h"

typedef enum { ENGINE_OK, ENGINE_X_OUT_OF_RANGE, ENGINE_Y_OUT_OF_RANGE } engine_status;

engine_status run_engine(const context *ctx, const dataset *data, const options *opts,
                         const split *splits, results *out);

#endif
