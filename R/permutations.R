# Which rows may change places under the null hypothesis.

# A function that shuffles 1 to n within blocks (NULL for one block).
shuffler <- function(n, blocks) {
  if (is.null(blocks)) {
    return(function() sample.int(n))
  }
  places <- order(blocks)
  function() replace(places, places, order(blocks, sample.int(n)))
}

# `draw()` gives the rows whose values take the rows' places.
permutation_scheme <- function(fit) {
  data <- fit$data
  plan <- fit$validation$plan
  groups <- data$groups
  first <- which(!duplicated(groups))
  as_wholes <- !is.null(groups) && all(data$y == data$y[first[groups], ])
  is_mixed <- fit$spec$model == "mixed"
  folds <- if (isTRUE(plan$stratified) && !is_mixed) {
    rep(seq_along(plan$splits$test_sizes), plan$splits$test_sizes)[order(plan$splits$test)]
  }
  redraws <- !is.null(folds) && (plan$repeats > 1L || count_units(data) < 3 * max(folds))
  within <- list(
    groups = if (!as_wholes) groups,
    folds = if (!redraws && (as_wholes || is.null(groups))) folds,
    "levels of the random factors" = if (is_mixed) exchange_blocks(fit)
  )
  within <- within[lengths(within) > 0L]
  blocks <- take_rows(if (length(within) > 0L) label_codes(list2DF(within)), if (as_wholes) first)
  if (!is.null(blocks) && !anyDuplicated(blocks)) {
    stop_input("Nothing can be permuted within ", listed(names(within)), ".")
  }
  shuffle <- shuffler(if (as_wholes) length(first) else fit$n, blocks)
  list(
    draw = if (as_wholes) function() first[shuffle()][groups] else shuffle,
    redraws = redraws,
    moves_x = is_mixed && !as_wholes,
    label = paste0(
      if (as_wholes) "whole groups" else "rows",
      if (length(within) > 0L) paste(" within", listed(names(within)))
    )
  )
}

# The blocks within which rows may change places: cells of all the factors, if most rows share
# theirs, or else the levels of the factor of largest variance.
exchange_blocks <- function(fit) {
  cells <- label_codes(fit$data$random)
  if (max(cells) <= length(cells) / 2) {
    cells
  } else {
    as.integer(fit$data$random[[which.max(fit$mixed$ratios)]])
  }
}
