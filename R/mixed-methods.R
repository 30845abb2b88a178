# Reads a model with variance components, and predicts from it.

check_mixed <- function(fit) {
  if (check_model(fit)$spec$model != "mixed") {
    stop_input("`fit` must be a model from `plsreg_mixed()`.")
  }
  fit
}

#' @rdname plsreg_mixed
#' @export
variance_components <- function(fit, ...) {
  check_dots(...)
  variance_table(check_mixed(fit))
}

variance_table <- function(fit) {
  mixed <- fit$mixed
  variance <- c(mixed$ratios^2, 1) * mixed$noise^2
  data.frame(
    term = c(names(mixed$levels), "residual"),
    levels = c(lengths(mixed$levels), fit$n),
    variance = variance,
    sd = sqrt(variance),
    share = variance / sum(variance),
    row.names = NULL
  )
}

#' @rdname plsreg_mixed
#' @export
group_effects <- function(fit, ncomp = NULL, ...) {
  check_dots(...)
  levels <- check_mixed(fit)$mixed$levels
  data.frame(
    term = rep(names(levels), lengths(levels)),
    level = unlist(levels, use.names = FALSE),
    effect = level_effects(fit, check_ncomp(fit, ncomp))
  )
}

level_effects <- function(fit, ncomp) {
  loadings <- fit$components$y_loadings[seq_len(ncomp)]
  c(fit$mixed$level_y - first_columns(fit$mixed$level_scores, ncomp) %*% loadings)
}

# Rows x terms: each level's number among all the model's levels, or NA if it is unknown.
level_numbers <- function(fit, random) {
  levels <- fit$mixed$levels
  numbers <- Map(
    function(given, known, before) match(as.character(given), known) + before,
    random,
    levels,
    cumsum(lengths(levels)) - lengths(levels)
  )
  do.call(cbind, numbers)
}

# Each row's sum of its levels' values, where an unknown level adds nothing.
sum_over_terms <- function(values, numbers) {
  values <- rbind(values, numeric(ncol(values)))
  numbers[is.na(numbers)] <- nrow(values)
  Reduce(
    `+`,
    lapply(seq_len(ncol(numbers)), function(term) values[numbers[, term], , drop = FALSE])
  )
}

# What the groups of rows add to their predictions; 0 for other models.
known_effects <- function(fit, random, ncomp) {
  if (is.null(fit$mixed)) {
    0
  } else {
    sum_over_terms(cbind(level_effects(fit, ncomp)), level_numbers(fit, random))
  }
}

new_random <- function(fit, newdata, random, rows, new_groups) {
  terms <- fit$spec$random
  needed <- unique(unlist(terms))
  to_population <- check_choice(new_groups, "new_groups", c("fail", "population")) == "population"
  if (is.null(random) || inherits(random, "formula")) {
    random <- if (is.list(newdata)) .subset(newdata, intersect(needed, names(newdata)))
  } else {
    random <- random_variables(random, if (length(needed) == 1L) needed else "")
    check_by_row(random[[1L]], "random", rows)
    names(random) <- if (length(needed) == 1L && length(random) == 1L) needed else names(random)
  }
  absent <- setdiff(needed, names(random))
  if (length(absent) > 0L && !to_population) {
    stop_input(
      "The new rows lack the random factor ",
      listed(quoted(absent)),
      ".",
      hint = "Give `random`, or use `new_groups = \"population\"`."
    )
  }
  factors <- random_factors(
    c(as.list(random), lapply(stats::setNames(nm = absent), function(name) rep(NA, rows))),
    terms
  )
  for (name in names(terms)[!to_population]) {
    match_levels(
      factors[[name]],
      fit$mixed$levels[[name]],
      name,
      "Use `new_groups = \"population\"` to predict without its effect."
    )
    check_complete(factors[[name]], name, NULL)
  }
  factors
}

#' @rdname plsreg_mixed
#' @export
predict.briskpls_mixed <- function(
  object,
  newdata = NULL,
  random = NULL,
  ncomp = NULL,
  interval = "none",
  level = 0.95,
  new_groups = "fail",
  ...
) {
  check_dots(...)
  ncomp <- check_ncomp(object, ncomp)
  rows <- rows_to_score(object, newdata)
  if (is.null(newdata) && is.null(random)) {
    random <- object$data$random
  } else {
    random <- new_random(object, newdata, random, nrow(rows$x), new_groups)
  }
  predictions <- predict_matrix(object, rows$x, ncomp) + known_effects(object, random, ncomp)
  if (!wants_interval(interval)) {
    return(by_response(predictions, rows$labels, object$responses))
  }
  object <- if (is.null(object$data)) object else validated(object)
  numbers <- level_numbers(object, random)
  scores <- unit_scores(object, rows$x, ncomp) -
    sum_over_terms(first_columns(object$mixed$level_scores, ncomp), numbers)
  variances <- utils::head(variance_components(object)$variance, -1L)
  unseen <- c(is.na(numbers) %*% (variances * object$validation$known_shares))
  interval_table(object, predictions, scores, level, rows$labels, unseen)
}

describe_question <- function(fit) {
  shares <- fit$validation$known_shares
  if (is.null(shares)) {
    return(NULL)
  }
  terms <- names(fit$spec$random)
  parts <- c(
    if (any(shares >= 0.5)) paste("new rows of known groups of", listed(terms[shares >= 0.5])),
    if (any(shares < 0.5)) paste("new groups of", listed(terms[shares < 0.5]))
  )
  paste("It measures the prediction of", paste(parts, collapse = ", in "))
}

describe_variances <- function(fit) {
  table <- variance_table(fit)
  paste0(
    "Variance components: ",
    toString(sprintf("%s %s (%.0f%%)", table$term, signif(table$variance, 3), 100 * table$share))
  )
}

panel_effects <- function(fit, view, k) {
  table <- group_effects(fit, view$ncomp)
  terms <- factor(table$term, unique(table$term))
  place <- stats::ave(table$effect, terms, FUN = function(effects) {
    stats::qnorm(stats::ppoints(effects))[rank(effects, ties.method = "first")]
  })
  open_panel(
    place,
    c(0, table$effect),
    "Group effects",
    "Normal quantile",
    paste("Effect on", fit$responses)
  )
  zero_lines()
  draw_coloured(place, table$effect, terms)
  table
}
