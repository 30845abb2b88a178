# From a scheme to the splits that the engine takes.

# For each split, the rows that training omits and the rows to score: ascending within a
# split, and strung together. `counts` holds, for resamples, how often each row was drawn.
new_splits <- function(test, test_sizes, omit = test, omit_sizes = test_sizes, counts = NULL) {
  list(test = test, test_sizes = test_sizes, omit = omit, omit_sizes = omit_sizes, counts = counts)
}

# The fit to all rows, scoring the rows `test`.
whole_split <- function(test = integer()) new_splits(test, length(test), integer(), 0L)

join_splits <- function(first, second) {
  new_splits(
    c(first$test, second$test),
    c(first$test_sizes, second$test_sizes),
    c(first$omit, second$omit),
    c(first$omit_sizes, second$omit_sizes)
  )
}

# Consecutive splits.
split_at <- function(splits, index) {
  part <- function(rows, sizes) rows[sequence(sizes[index], cumsum(c(1L, sizes))[index])]
  new_splits(
    part(splits$test, splits$test_sizes),
    splits$test_sizes[index],
    part(splits$omit, splits$omit_sizes),
    splits$omit_sizes[index],
    splits$counts[, index, drop = FALSE]
  )
}

without_tests <- function(splits) {
  new_splits(integer(), 0L * splits$test_sizes, splits$omit, splits$omit_sizes)
}

# How often each row trains the model of a single split.
training_counts <- function(split, n) {
  replace(as.vector(split$counts) %||% rep(1L, n), split$omit, 0L)
}

# `folds` has a column for each repeat, with fold numbers from 1 to k.
splits_from_folds <- function(folds, k, forward) {
  n <- nrow(folds)
  numbers <- folds + rep((seq_len(ncol(folds)) - 1L) * k, each = n)
  test <- (order(numbers, method = "radix") - 1L) %% n + 1L
  sizes <- tabulate(numbers, k * ncol(folds))
  if (!forward) {
    return(new_splits(test, sizes))
  }
  starts <- cumsum(sizes)[-k]
  new_splits(test[-seq_len(sizes[1L])], sizes[-1L], sequence(n - starts, starts + 1L), n - starts)
}

# Deals shuffled units to the folds in turn, one stratum after another.
deal_units <- function(shuffle, k, strata) {
  if (is.numeric(strata) && length(unique(strata)) > length(strata) / k) {
    strata <- (rank(strata, ties.method = "first") - 1L) %/% k
  }
  turn <- if (is.null(strata)) shuffle else shuffle[order(label_codes(strata)[shuffle])]
  replace(shuffle, turn, rep_len(seq_len(k), length(turn)))
}

# A group's stratum is its mean, or else its first row's.
unit_strata <- function(strata, groups) {
  if (is.null(groups) || is.null(strata)) {
    strata
  } else if (is.numeric(strata)) {
    as.vector(rowsum(as.double(strata), groups)) / tabulate(groups)
  } else {
    strata[!duplicated(groups)]
  }
}

unit_folds <- function(scheme, units, strata) {
  k <- scheme$k
  switch(
    scheme$kind,
    loo = seq_len(units),
    kfold = replicate(scheme$repeats, deal_units(sample.int(units), k, strata)),
    fixed = deal_units(.Call(ffi_fixed_shuffle, units), k, strata),
    venetian = rep_len(seq_len(k), units),
    blocks = ,
    forward = sort(rep_len(seq_len(k), units))
  )
}

given_folds <- function(data) {
  folds <- label_codes(data[["cv"]])
  if (max(folds) < 2L) {
    stop_input("`cv` puts every row in a single fold.", hint = "Give at least two fold labels.")
  }
  torn <- if (!is.null(data$groups)) which(folds != folds[match(data$groups, data$groups)])
  if (length(torn) > 0L) {
    rows <- (data[["rows"]] %||% seq_along(folds))[c(
      match(data$groups[torn[1L]], data$groups),
      torn[1L]
    )]
    stop_input(
      "`cv` splits a group: rows ",
      rows[1L],
      " and ",
      rows[2L],
      " share a value of `groups` but not a fold.",
      hint = "Give a group's rows one label, or use a scheme such as `cv_kfold()`."
    )
  }
  folds
}

# A model that stratifies does so wherever the user gives no strata, and never leaves one out by
# default, since that unbalances every training set against its held-out row.
with_default_strata <- function(data, strata) {
  data$strata <- data[["strata"]] %||% strata
  data$stratifies <- TRUE
  data
}

default_scheme <- function(data, units) {
  if (units <= 100L && is.null(data$stratifies)) cv_loo() else new_scheme("fixed", 10L)
}

count_units <- function(data) if (is.null(data$groups)) nrow(data$y) else max(data$groups)

# The folds of a scheme (NULL for the default) on this data.
new_plan <- function(scheme, data) {
  units <- count_units(data)
  if (nrow(data$y) < 3L || units < 2L) {
    stop_input(
      "Validation needs at least ",
      if (units < 2L) "2 groups in `groups`." else "3 rows.",
      hint = "To fit without it, give `ncomp` and no `cv`."
    )
  }
  scheme <- scheme %||% default_scheme(data, units)
  if (scheme$kind == "labels") {
    folds <- matrix(given_folds(data))
    scheme$k <- max(folds)
  } else {
    scheme$k <- min(scheme$k, units)
    folds <- matrix(unit_folds(scheme, units, unit_strata(data[["strata"]], data$groups)), units)
    folds <- take_rows(folds, data$groups)
  }
  forward <- scheme$kind == "forward"
  if (forward && is.unsorted(folds)) {
    stop_input(
      "`cv_forward()` cannot keep `groups` whole and train on the past only: ",
      "the groups overlap in time.",
      hint = "Sort the rows by group, or use `cv_blocks()`."
    )
  }
  list(
    splits = splits_from_folds(folds, scheme$k, forward),
    repeats = ncol(folds),
    forward = forward,
    scheme = replace(scheme, c("labels", "strata"), list(NULL)),
    stratified = !is.null(data[["strata"]]) &&
      scheme$kind %in% c("kfold", "fixed") &&
      scheme$k < units,
    label = scheme_label(scheme, if (is.null(data$groups)) "one" else "one-group")
  )
}

# The folds that an argument like `cv` makes of a fitted model's rows.
plan_for <- function(fit, cv, name = "cv") {
  scheme <- as_scheme(cv, name)
  data <- fit$data
  data$cv <- align_rows(fit, scheme$labels, name)
  data$strata <- align_rows(fit, scheme$strata, "strata") %||%
    if (isTRUE(data$stratifies)) data[["strata"]]
  check_complete(data[["cv"]], name, data[["rows"]])
  check_complete(data[["strata"]], "strata", data[["rows"]])
  new_plan(scheme, data)
}

# The weight of each split's training rows.
training_totals <- function(data, splits) {
  weights <- row_weights(data)
  omitted <- cumsum(c(0, weights[splits$omit]))[cumsum(c(1L, splits$omit_sizes))]
  sum(weights) - diff(omitted)
}
