# The way into the C engine. A "run" holds, for each split and variant of y, the test
# rows' `scores`, the `loadings` and `means` that turn them into predictions, and how many
# components were `extracted`. `want` may add the first split's "components", every
# split's "coefficients", or the test rows' "x_residuals".

check_status <- function(status) {
  if (status != 0L) {
    stop_input(
      "`",
      c("x", "y")[status],
      "` has a column whose values are too large or too small to square.",
      hint = "Change its unit, so that it lies between 1e-140 and 1e140."
    )
  }
}

run_engine <- function(x, data, spec, splits, ncomp, want, progress, widen = NULL) {
  run <- .Call(ffi_engine, x, data$y, data$weights, splits, ncomp, spec, want, progress, widen)
  check_status(run$status)
  run
}

# Whether something before the engine learns from rows, and so differs between folds.
learns_before_engine <- function(data, spec) {
  !is.null(data$relearn) ||
    length(steps_left(data$prep)) > 0L ||
    any(spec$model == c("kernel", "mixed"))
}

split_weights <- function(data, split) training_counts(split, nrow(data$y)) * row_weights(data)

column_scales <- function(x, weights, spec) {
  scales <- .Call(ffi_column_scales, x, weights, spec)
  check_status(scales$status)
  scales
}

# `x` for every row, as learnt from the training rows of a single split, and the learnt `prep`.
learn_x <- function(data, spec, split) {
  counts <- training_counts(split, nrow(data$y))
  x <- data$x
  if (!is.null(data$relearn) && any(counts != 1L)) {
    x <- relearn_terms(data$relearn, rep(seq_along(counts), counts), x)
  }
  learnt <- run_steps(
    data$prep,
    x,
    steps_left(data$prep),
    data$rows,
    TRUE,
    split_weights(data, split)
  )
  list(x = learnt$x, prep = learnt$chain)
}

# `widen`, if given, sees each run and returns a higher `ncomp` for the next, or NA.
fit_splits <- function(data, spec, splits, ncomp, want = "scores", progress = NULL, widen = NULL) {
  check_score_memory(data, splits, ncomp)
  next_ncomp <- if (!is.null(widen)) function(run) check_score_memory(data, splits, widen(run))
  if (!learns_before_engine(data, spec)) {
    return(run_engine(data$x, data, spec, splits, ncomp, want, progress, next_ncomp))
  }
  while (!is.na(ncomp)) {
    run <- fit_splits_singly(data, spec, splits, ncomp, want, progress)
    ncomp <- if (is.null(widen)) NA else next_ncomp(run)
  }
  run
}

# Returns `ncomp`, which may be NA.
check_score_memory <- function(data, splits, ncomp) {
  q <- as.double(dim(data$y)[2L])
  variants <- length(data$y) / dim(data$y)[1L] / q
  check_memory(
    (length(splits$test) + q * length(splits$test_sizes)) * max(0, ncomp, na.rm = TRUE) * variants,
    "The out-of-fold scores",
    "Use fewer components, folds or repeats."
  )
  ncomp
}

fit_splits_singly <- function(data, spec, splits, ncomp, want, progress) {
  count <- length(splits$test_sizes)
  run_split <- switch(spec$model, kernel = run_kernel_split, mixed = run_mixed_split, run_engine)
  runs <- lapply(seq_len(count), function(index) {
    split <- split_at(splits, index)
    learnt <- learn_x(data, spec, split)
    own_want <- if (want == "components" && index > 1L) "scores" else want
    step <- progress_step(progress, index, count)
    run <- run_split(learnt$x, data, spec, split, ncomp, own_want, step)
    if (!is.null(step)) {
      step(1)
    }
    run$prep <- if (index == 1L) learnt$prep
    run
  })
  bind_runs(runs)
}

# Joins arrays along the dimension `along`.
bind_along <- function(arrays, along) {
  dims <- dim(arrays[[1L]])
  dims[along] <- sum(vapply(arrays, function(a) dim(a)[along], 0L))
  after <- prod(dims[-seq_len(along)])
  array(do.call(rbind, lapply(arrays, matrix, ncol = after)), dims)
}

# Joins the runs of single splits; the first gives what there is only one of.
bind_runs <- function(runs) {
  run <- runs[[1L]]
  split_dimension <- c(
    scores = 1L,
    loadings = 3L,
    means = 2L,
    extracted = 1L,
    coefficients = 3L,
    x_residuals = 1L,
    offsets = 1L
  )
  for (name in names(split_dimension)) {
    if (!is.null(run[[name]])) {
      run[[name]] <- bind_along(lapply(runs, `[[`, name), split_dimension[[name]])
    }
  }
  run$rerouted <- sum(vapply(runs, `[[`, 0L, "rerouted"))
  run
}

# What predicts the test rows of `splits`, which are the run's splits `index`, with up to
# `ncomp` components. `skip` test rows of earlier splits come first in the run.
held_out_part <- function(run, splits, index, ncomp, repeats = 1L, skip = 0L) {
  scores <- run$scores
  if (ncomp < ncol(scores) || length(splits$test) < nrow(scores)) {
    scores <- scores[skip + seq_along(splits$test), seq_len(ncomp), , drop = FALSE]
  }
  list(
    splits = splits,
    repeats = repeats,
    scores = scores,
    loadings = run$loadings[, seq_len(ncomp), index, , drop = FALSE],
    means = run$means[, index, , drop = FALSE],
    offsets = run$offsets[skip + seq_along(splits$test)]
  )
}

# Predictions of the first variant, with a row for each test row of each split.
held_out_predictions <- function(held_out, ncomp) {
  .Call(ffi_held_out_predictions, held_out, ncomp)
}

# Averages values for each test row over the repeats; NA for rows that are never tested.
average_by_row <- function(values, held_out, n) {
  rows <- matrix(held_out$splits$test, ncol = held_out$repeats)
  means <- matrix(NA_real_, n, ncol(values))
  means[rows[, 1L], ] <- take_rows(values, if (ncol(rows) > 1L) seq_len(nrow(rows)))
  for (round in seq_len(ncol(rows))[-1L]) {
    means[rows[, round], ] <- means[rows[, round], ] +
      values[(round - 1L) * nrow(rows) + seq_len(nrow(rows)), ]
  }
  means / ncol(rows)
}
