/* The principal directions of each fold, which the recurrence then takes in turn. */
#ifndef BRISKPLS_PRINCIPAL_H
#define BRISKPLS_PRINCIPAL_H

#include "route.h"

/* The vectors that the search holds for each fold. */
size_t search_vectors(size_t ncomp, size_t size);

/* Sets the `seeds` of each running problem: rotations in variable space, weighted scores in
 * sample space. A problem whose directions the route cannot find accurately becomes
 * INACCURATE. The seeds are allocated here. */
void find_principal_directions(route *way, const batch *work);

#endif
