/* Deals the splits out in batches, and sends what the accuracy guard rejects to
 * ever safer routes: from principal axes back to x's own columns, then straight from x,
 * and last alone about the fold's own means. */
#include "engine.h"

#include <math.h>

#include "folds.h"
#include "recurrence.h"
#include "report.h"

/* The guard's estimates run 10 to 1000 times above the error seen in predictions.
 * Where x holds no true rows, no route is safer, and the guard only ends the extraction. */
static const double reroute_loss = 1e-7;
static const double stop_loss = 1e-4;

typedef struct {
  const results *out;
  split *rejected;
  size_t rejected_count;
  size_t done; /* problems, for the progress report */
  bool is_last_resort;
  residual x_copy; /* for deflation, which reuses it in every split */
} ledger;

/* A route and a batch at work. */
typedef struct {
  route way;
  batch work;
  bool holds_all; /* every problem, so that they can go on to more components */
} solver;

struct engine {
  source from;
  engine_status status;
  const split *splits;
  split *rejected;
  const void *mark; /* what follows belongs to the last run */
  solver last;
};

static bool holds_true_rows(const dataset *data) { return !data->x_is_kernel && !data->is_summary; }

static engine_status open_source(const context *ctx, const dataset *data, const options *opts,
                                 source *from) {
  *from = (source){.ctx = ctx, .data = data, .opts = opts, .x = {.unit = 1}};
  if (!data->x_is_kernel &&
      !describe_columns(ctx, dense_block(data->x, data->n, data->p), data->weights, opts->center,
                        opts->scale_x, &from->x)) {
    return ENGINE_X_OUT_OF_RANGE;
  }
  const block y = dense_block(data->y, data->n, data->q * data->variants);
  return describe_columns(ctx, y, data->weights, opts->center, opts->scale_y, &from->y)
             ? ENGINE_OK
             : ENGINE_Y_OUT_OF_RANGE;
}

/* Sample space centres through the row weights, so without scaling it needs nothing
 * of a fold's columns, unless they are to be reported. */
static bool learns_x(const source *from, const route_kind *kind, const results *out, size_t index) {
  return !from->data->x_is_kernel &&
         (!kind->sample_space || from->opts->scale_x != SCALE_NONE || out->coefficients ||
          out->x_residuals || (out->model && index == 0));
}

/* Notes the splits that need a safer route, and empties their problems. */
static void collect_rejects(const source *from, const batch *work, ledger *book) {
  for (size_t k = 0; k < work->count; k++) {
    problem *task = &work->problems[k];
    /* What would have carried a further component may be among the lost axes. */
    if (from->lost_axes && task->count < smaller(from->opts->ncomp, task->fold->rows - 1)) {
      task->state = INACCURATE;
    }
    if (task->state != INACCURATE) {
      continue;
    }
    if (!holds_true_rows(from->data) && from->opts->method != METHOD_PCR &&
        !task->fold->distorted) {
      task->state = FINISHED;
      continue;
    }
    const split *part = task->fold->split;
    task->count = 0;
    if (book->rejected_count == 0 ||
        book->rejected[book->rejected_count - 1].index != part->index) {
      book->rejected[book->rejected_count++] = *part;
    }
  }
}

static void solve_batch(route *way, batch *work, ledger *book) {
  const source *from = way->from;
  if (from->opts->method == METHOD_DEFLATION) {
    const void *mark = from->ctx->mark();
    const deflation_extras extras = extract_by_deflation(from, work, &book->x_copy);
    report_batch(from, false, work, &extras, book->out);
    from->ctx->release(mark);
  } else {
    extract_components(way, work);
    collect_rejects(from, work, book);
    report_batch(from, way->kind->sample_space, work, NULL, book->out);
  }
  book->done += work->count;
  from->ctx->report(from->ctx->host, fmin(1, (double)book->done / (double)(book->out->splits *
                                                                           from->data->variants)));
}

static void solve_loaded(route *way, size_t folds, batch *work, size_t capacity, ledger *book) {
  const size_t variants = way->from->data->variants;
  for (size_t first = 0; first < folds * variants; first += capacity) {
    work->count = smaller(capacity, folds * variants - first);
    for (size_t k = 0; k < work->count; k++) {
      assign_problem(way->from, &work->problems[k], &way->folds[(first + k) / variants],
                     (first + k) % variants);
    }
    solve_batch(way, work, book);
  }
}

/* Leaves the solver's memory for the caller to release. */
static solver solve_and_hold(const source *from, const route_kind *kind, const split *splits,
                             size_t count, ledger *book) {
  const size_t variants = from->data->variants;
  const size_t capacity = batch_capacity(from, kind, book->out, count * variants);
  const size_t group = larger(1, capacity / larger(1, variants));
  const size_t with_x =
      learns_x(from, kind, book->out, 1) ? group : learns_x(from, kind, book->out, splits->index);
  fold *folds = new_folds(from, kind, group, with_x);
  batch work = new_batch(from, kind->sample_space, book->out, capacity);
  route way = {.kind = kind,
               .from = from,
               .folds = folds,
               .loss_limit = holds_true_rows(from->data) ? reroute_loss : stop_loss,
               .is_last_resort = book->is_last_resort};
  kind->open(&way, splits, count, group, capacity);
  for (size_t first = 0; first < count; first += group) {
    const size_t ready = smaller(group, count - first);
    learn_folds(from, splits + first, folds, ready, with_x);
    for (size_t f = 0, loaded = 0; f < ready; f += loaded) {
      way.folds = folds + f;
      loaded = kind->load ? kind->load(&way, way.folds, ready - f) : ready;
      solve_loaded(&way, loaded, &work, capacity, book);
    }
  }
  /* Coefficients are made in the batch's own vectors. */
  return (solver){way, work, work.count == count * variants && !book->out->coefficients};
}

static void solve_splits(const source *from, const route_kind *kind, const split *splits,
                         size_t count, ledger *book) {
  const void *mark = from->ctx->mark();
  solve_and_hold(from, kind, splits, count, book);
  from->ctx->release(mark);
}

static const route_kind *solve_unturned(const source *from, const split *splits, size_t count,
                                        ledger *book) {
  const route_kind *kind = choose_route(from, splits, count, book->out, false, NULL, 0);
  solve_splits(from, kind, splits, count, book);
  return kind;
}

/* The model is reported in x's own columns, so its split does not take the shortcut. */
static void solve_on_axes(const source *from, const split *splits, size_t count, ledger *book) {
  const size_t modelled = book->out->model ? 1 : 0;
  if (modelled) {
    solve_unturned(from, splits, 1, book);
  }
  const void *mark = from->ctx->mark();
  source turned;
  if (turn_to_axes(from, &turned)) {
    solve_splits(&turned, &axes_route, splits + modelled, count - modelled, book);
  } else {
    solve_unturned(from, splits + modelled, count - modelled, book);
  }
  from->ctx->release(mark);
}

/* Nothing is shared with other splits, not even the origins of the columns. */
static engine_status solve_alone(const context *ctx, dataset data, const options *opts, split part,
                                 ledger *book) {
  const void *mark = ctx->mark();
  double *weights = new_doubles(ctx, data.n);
  training_weights(&data, &part, weights);
  data.weights = weights;
  part.omit = (row_list){NULL, 0};
  part.counts = NULL;
  source from;
  const engine_status status = open_source(ctx, &data, opts, &from);
  if (status == ENGINE_OK) {
    solve_splits(&from, data.x_is_kernel ? &xxt_route : &rows_route, &part, 1, book);
  }
  ctx->release(mark);
  return status;
}

/* Starts a new list of rejects; returns how many the old one holds. */
static size_t take_rejects(const context *ctx, ledger *book, const split **splits) {
  const size_t count = book->rejected_count;
  *splits = book->rejected;
  book->rejected = new_array(ctx, count, sizeof(split));
  book->rejected_count = 0;
  return count;
}

engine *open_engine(const context *ctx, const dataset *data, const options *opts,
                    const split *splits, size_t count) {
  engine *run = new_array(ctx, 1, sizeof(engine));
  *run = (engine){.from = {.ctx = ctx, .data = data, .opts = opts},
                  .splits = splits,
                  .rejected = new_array(ctx, count, sizeof(split))};
  if (opts->method != METHOD_DEFLATION) {
    run->status = open_source(ctx, data, opts, &run->from);
  }
  run->mark = ctx->mark();
  return run;
}

/* Solves every split by the cheapest route, and returns it. What was rejected is solved anew,
 * so then nothing is held. */
static const route_kind *solve_first(engine *run, ledger *book) {
  const source *from = &run->from;
  const size_t count = book->out->splits;
  solver *last = &run->last;
  /* Going on is worth the memory of two batches. */
  const bool may_resume =
      last->holds_all &&
      2 * batch_capacity(from, last->way.kind, book->out, last->work.count) >= last->work.count;
  const route_kind *begun = may_resume ? last->way.kind : NULL;
  const route_kind *kind =
      choose_route(from, run->splits, count, book->out, count > 1, begun, last->work.ncomp);
  if (begun && kind == begun) {
    last->work = widened_batch(from, kind->sample_space, book->out, &last->work);
    solve_batch(&last->way, &last->work, book);
  } else {
    from->ctx->release(run->mark);
    last->holds_all = false;
    if (kind == &axes_route) {
      solve_on_axes(from, run->splits, count, book);
    } else {
      *last = solve_and_hold(from, kind, run->splits, count, book);
    }
  }
  if (book->rejected_count > 0) {
    from->ctx->release(run->mark);
    last->holds_all = false;
  }
  return kind;
}

engine_status run_engine(engine *run, results *out) {
  const source *from = &run->from;
  const context *ctx = from->ctx;
  const dataset *data = from->data;
  const split *splits = run->splits;
  size_t count = out->splits;
  ledger book = {.out = out, .rejected = run->rejected};
  engine_status status = run->status;
  out->route = "deflation";
  out->rerouted = 0;
  if (from->opts->method == METHOD_DEFLATION) {
    ctx->release(run->mark);
    book.x_copy = new_residual(ctx, dense_block(data->x, data->n, data->p));
  } else if (status == ENGINE_OK) {
    const route_kind *kind = solve_first(run, &book);
    out->route = kind->name;
    out->rerouted = count = take_rejects(ctx, &book, &splits);
    if (count > 0 && kind == &axes_route) {
      kind = solve_unturned(from, splits, count, &book);
      count = take_rejects(ctx, &book, &splits);
    }
    if (count > 0 && kind != &rows_route && holds_true_rows(data) &&
        from->opts->method != METHOD_PCR) {
      solve_splits(from, &rows_route, splits, count, &book);
      count = take_rejects(ctx, &book, &splits);
    }
  }
  book.is_last_resort = true;
  for (size_t s = 0; s < count && status == ENGINE_OK; s++) {
    status = solve_alone(ctx, *data, from->opts, splits[s], &book);
  }
  return status;
}
