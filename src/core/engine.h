/* The engine: fits every split of the rows, for every variant of y, in step. */
#ifndef BRISKPLS_ENGINE_H
#define BRISKPLS_ENGINE_H

#include "types.h"

typedef enum { ENGINE_OK, ENGINE_X_OUT_OF_RANGE, ENGINE_Y_OUT_OF_RANGE } engine_status;

typedef struct engine engine;

/* The arguments must outlive the engine. */
engine *open_engine(const context *ctx, const dataset *data, const options *opts,
                    const split *splits, size_t count);

/* May be called again after raising the options' `ncomp`, with fresh results. It then goes on from
 * where it stopped, if all the problems are still in memory and no other route would be quicker. */
engine_status run_engine(engine *run, results *out);

#endif
