/* The component recurrence, for a batch of problems in step on any route. */
#ifndef BRISKPLS_RECURRENCE_H
#define BRISKPLS_RECURRENCE_H

#include "route.h"

/* As many of the `problems` as stay in cache and within a third of x's size, in even batches. */
size_t batch_capacity(const source *from, const route_kind *kind, const results *out,
                      size_t problems);

/* Room for `capacity` problems. */
batch new_batch(const source *from, bool sample_space, const results *out, size_t capacity);

/* The finished problems of `old`, with room for the options' raised `ncomp`. */
batch widened_batch(const source *from, bool sample_space, const results *out, const batch *old);

/* Readies a problem of the batch for a fold and a variant of y. */
void assign_problem(const source *from, problem *task, const fold *part, size_t variant);

/* Leaves each problem FINISHED, or INACCURATE after `count` sound components. */
void extract_components(route *way, batch *work);

#endif
