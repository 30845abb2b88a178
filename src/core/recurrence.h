/* The component recurrence, for a batch of problems in step on any route. */
#ifndef BRISKPLS_RECURRENCE_H
#define BRISKPLS_RECURRENCE_H

#include "route.h"

/* The vectors that one problem holds. */
size_t problem_vectors(const source *from, bool sample_space, bool with_origins);

/* Room for `capacity` problems. `with_origins` keeps, in sample space, what
 * rotations and coefficients are later made from. */
batch new_batch(const source *from, bool sample_space, bool with_origins, size_t capacity);

/* Readies a problem of the batch for a fold and a variant of y. */
void assign_problem(const source *from, problem *task, const fold *part, size_t variant);

/* Leaves each problem FINISHED, or INACCURATE after `count` sound components. */
void extract_components(route *way, batch *work);

#endif
