/* A route is one way to multiply by the data. The recurrence sees nothing else of x.
 *
 * In variable space, vectors have p elements and the product is with X' W X, for
 * x's view and a fold's row weights W. In sample space they have n elements and the
 * product is with X D^2 X', for a fold's column factors D. The recurrence adds
 * the fold's centring, and in variable space its factors. */
#ifndef BRISKPLS_ROUTE_H
#define BRISKPLS_ROUTE_H

#include "columns.h"

/* Cells of working memory that any problem may have, however small its x. */
enum { LEAST_BUDGET = 2097152 };

typedef struct route route;

/* The data as every route sees it. */
typedef struct {
  const context *ctx;
  const dataset *data;
  const options *opts;
  column_set x;
  column_set y;
  const double *spectrum; /* if x is turned to its principal axes: the diagonal of X'X */
  bool lost_axes;         /* some of those axes are lost in rounding */
} source;

/* One model to extract: a fold and a variant of y. Matrices have the batch's stride. */
typedef enum { RUNNING, FINISHED, INACCURATE } problem_state;

typedef struct {
  const fold *fold;
  size_t variant;
  problem_state state;
  size_t limit;        /* the most components that the fold allows */
  size_t count;        /* components extracted */
  double *basis;       /* rotations in variable space, scores in sample space */
  double *duals;       /* x loadings, or weighted scores: duals' basis = I */
  double *origins;     /* sample space, if wanted: scores = product(origins) */
  const double *seeds; /* principal components only: the directions to take */
  double *spans;       /* SIMPLS only: orthonormal x loadings, then their products */
  double *loadings;    /* q x ncomp, for standardised y */
  double *sizes;
  double fresh_size; /* of the y residual when its product was last taken */
  double residual_size;
  double weight_size; /* the proposed weight vector's length */
} problem;

/* Problems in step. Those of one fold are neighbours. */
typedef struct {
  problem *problems;
  size_t count;
  size_t ncomp;        /* that each has room for */
  bool is_resumed;     /* the running ones have components already */
  size_t size;         /* elements in a vector */
  size_t stride;       /* between vectors */
  double *cross;       /* q vectors for each problem: X'Y, or the weighted y residual */
  double *cross_image; /* sample space: its product; else the same array */
  double *in;          /* a vector for each problem, and its product */
  double *out;
  double *scratch; /* scratch_cells for each thread */
  size_t scratch_cells;
} batch;

/* The sizes that a route's cost and memory depend on. */
typedef struct {
  double n, p, q, ncomp;
  double splits, variants;
  double batches;      /* that this route would need */
  double omitted;      /* rows, summed over the splits */
  double tested;       /* likewise */
  double most_omitted; /* by one split */
  bool resampled;      /* some split has counts */
  bool scaled;         /* factors differ between folds */
  bool may_turn;       /* no result changes if x's columns are rotated */
  bool tuned_blas;
  double slow_read; /* cost of reading a cell from memory, in arithmetic operations */
} shape;

typedef struct {
  const char *name;
  bool sample_space;
  bool squares_condition; /* so the accuracy guard applies */
  bool needs_weights;     /* dense ones, for each fold */
  /* Estimated operations; INFINITY where the route cannot or must not serve. */
  double (*cost)(const shape *size);
  /* Allocates for at most `folds` folds and `problems` problems at a time. */
  void (*open)(route *way, const split *splits, size_t count, size_t folds, size_t problems);
  /* Optional. Takes the next folds; returns how many it has room for, at least one. */
  size_t (*load)(route *way, const fold *folds, size_t count);
  /* Variable space: work->cross = X' W Y, for the views of x and y. */
  void (*cross)(route *way, batch *work);
  /* The products of `width` vectors for each problem. */
  void (*apply)(route *way, const batch *work, size_t width, const double *in, double *out);
  /* Optional. One problem's product, inside a thread; used if open() sets `goes_singly`. */
  void (*apply_one)(const route *way, const problem *task, const double *in, double *out,
                    size_t thread);
} route_kind;

struct route {
  const route_kind *kind;
  const source *from;
  const fold *folds;   /* those loaded */
  double loss_limit;   /* the relative error at which the guard gives up on a problem */
  bool is_last_resort; /* the one fold is solved alone */
  bool goes_singly;    /* products gain nothing from being made in step */
  void *state;
};

extern const route_kind rows_route;    /* X'(X r), straight from x */
extern const route_kind columns_route; /* X (X'u), straight from x in one pass */
extern const route_kind xtx_route;     /* from the p x p cross-product */
extern const route_kind xxt_route;     /* from the n x n cross-product, or a kernel */
extern const route_kind axes_route;    /* from x's principal axes, where X'X is diagonal */

/* The source of axes_route: `from` turned to its principal axes. False if they cannot be found. */
bool turn_to_axes(const source *from, source *turned);

/* The functions of xtx_route, which axes_route shares. */
void xtx_open(route *way, const split *splits, size_t count, size_t folds, size_t problems);
size_t xtx_load(route *way, const fold *folds, size_t count);
void xtx_cross(route *way, batch *work);
void xtx_apply(route *way, const batch *work, size_t width, const double *in, double *out);
void xtx_apply_one(const route *way, const problem *task, const double *in, double *out,
                   size_t thread);

/* What turns a route's plain product into the fold's own: call the first on a
 * vector before apply(), and the second on its product after it. */
void before_product(const route *way, const problem *task, const double *vector, double *in);
void after_product(const route *way, const problem *task, const double *in, double *out);

/* The cheapest route; axes_route only if `may_turn`. If a route has `begun`, its first `done`
 * components cost nothing. */
const route_kind *choose_route(const source *from, const split *splits, size_t count,
                               const results *out, bool may_turn, const route_kind *begun,
                               size_t done);

/* Operations that one pass over `cells` cells costs, with `count` vectors in all. */
double pass_cost(const shape *size, double cells, double count);

/* The same for `width` vectors of every problem, in a pass for each batch. */
double batches_cost(const shape *size, double cells, double width);

#endif
