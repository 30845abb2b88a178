/* The steps that take one problem through a component. Any of them may run inside a thread. */
#ifndef BRISKPLS_STEP_H
#define BRISKPLS_STEP_H

#include "route.h"

/* One problem's view of the batch. */
typedef struct {
  const route *way;
  const source *from;
  const kernel_table *kernels;
  problem *task;
  bool sample_space;
  size_t size;
  size_t stride;
  size_t q;
  double *cross;
  double *cross_image;
  double *in;
  double *out;
  double *scratch;
  size_t thread;
} step;

/* False where the product of the y residual is the only one: in sample space, with one response. */
bool multiplies_scores(const route *way);

/* Sets `cross` for the fold's standardised y. */
void start_problem(const step *at);

/* Sample space: these stand either side of a new product of the y residual. */
void before_refresh(const step *at);
void after_refresh(const step *at);

/* Finds the next direction and sets `in`; then, given the product in `out`, makes it a component.
 */
void propose_component(const step *at);
void accept_component(const step *at);

/* A principal component takes its direction from a seed, whatever y is. These stand either side
 * of the product, and accept_component() follows. */
void offer_seed(const step *at);
void take_seed(const step *at);

/* Keeps one problem in its core's cache from the first component to the last. */
void finish_singly(const step *at);

#endif
