#' Tidy tables of a model
#'
#' Methods for the generics that broom and tidymodels use.
#'
#' @param x A model from [plsreg()] or another fitter.
#' @param conf.int Flag: add `conf.low` and `conf.high`?
#' @param conf.level Number between 0 and 1: the level of the intervals.
#' @param newdata `NULL` for the [model.frame()][formula.briskpls], or a data
#'   frame or matrix of new rows.
#' @param interval String: `"prediction"` adds `.lower` and `.upper`.
#' @param ... For `augment()`, other arguments of `predict()`. Otherwise it must
#'   be empty.
#' @return A tibble.
#' * `tidy()`: each `term`'s `estimate`, with the jackknife `std.error`,
#'   `statistic` and `p.value` of [coef_test()]; these are `NA` for a model
#'   without rows or with forward folds. Several responses add `response`.
#' * `glance()`: `ncomp`, `r.squared`, `sigma`, `rmse`, `rmsecv`, `q2` and
#'   `nobs`, pooled over the responses; a class model adds `balanced_accuracy`.
#' * `augment()`: the data with `.fitted` and, where y is known, `.resid`.
#'   Several responses add their names to these; a class model gives `.prob_`
#'   columns in place of residuals.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- plsreg(octane ~ ., cornell)
#' generics::tidy(fit, conf.int = TRUE)
#' generics::glance(fit)
#' generics::augment(fit, cornell[1:3, ], interval = "prediction")
#' @name tidiers
NULL

as_tidy <- function(columns) {
  structure(
    as.list(columns),
    class = c("tbl_df", "tbl", "data.frame"),
    row.names = .set_row_names(NROW(columns[[1L]]))
  )
}

# nolint start: object_name_linter. The generics fix these names.

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.briskpls <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  check_dots(...)
  estimate <- unname(c(coef(x)))
  spread <- list(variance = NA_real_, df = NA_real_)
  if (!is.null(x$data) && !isTRUE(x$validation$plan$forward)) {
    spread <- coefficient_spread(x, "jackknife", x$ncomp, NULL, sums_of_squares)
  }
  test <- t_tests(estimate, spread, check_number(conf.level, "conf.level", 0, 1))
  table <- data.frame(
    term = term_names(x),
    estimate,
    std.error = test$std_error,
    statistic = test$statistic,
    p.value = test$p_value
  )
  if (check_flag(conf.int, "conf.int")) {
    table[c("conf.low", "conf.high")] <- estimate + outer(test$critical * test$std_error, c(-1, 1))
  }
  as_tidy(c(
    if (length(x$responses) > 1L) list(response = rep(x$responses, each = length(term_names(x)))),
    table
  ))
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.briskpls <- function(x, ...) {
  check_dots(...)
  kept <- component_table(x)[x$ncomp + 1L, ]
  df <- x$n - x$spec$center - x$ncomp
  as_tidy(c(
    list(
      ncomp = x$ncomp,
      r.squared = kept$r2y,
      sigma = if (df > 0) kept$rmse * sqrt(x$n / df) else NA_real_
    ),
    kept[intersect(c("rmse", "rmsecv", "q2", "balanced_accuracy"), names(kept))],
    list(nobs = x$n)
  ))
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.briskpls <- function(x, newdata = NULL, interval = "none", conf.level = 0.95, ...) {
  table <- if (is.null(newdata)) {
    model.frame(x)
  } else if (is.data.frame(newdata)) {
    newdata
  } else {
    as.data.frame(rbind(newdata))
  }
  if (x$spec$model == "class") {
    check_choice(interval, "interval", "none")
    probabilities <- named_columns(
      predict(x, newdata, type = "prob", ...),
      ".prob",
      x$classes$levels
    )
    return(with_columns(table, c(list(.fitted = unname(predict(x, newdata, ...))), probabilities)))
  }
  if (wants_interval(interval)) {
    values <- predict(x, newdata, interval = interval, level = conf.level, ...)
    values <- list(.fitted = values$fit, .lower = values$lower, .upper = values$upper)
  } else {
    values <- list(.fitted = c(predict(x, newdata, ...)))
  }
  if (is.null(newdata) && length(values$.fitted) > length(x$data$y)) {
    values$.fitted <- values$.fitted[!x$data$unweighted$is_aside]
  }
  observed <- if (is.null(newdata)) x$data$y else new_response(x, newdata, NULL, nrow(table))
  values$.resid <- if (!is.null(observed)) c(observed) - values$.fitted
  with_columns(
    table,
    do.call(c, unname(Map(named_columns, values, names(values), list(x$responses))))
  )
}

# nolint end

with_columns <- function(table, columns) {
  as_tidy(c(as.list(table)[!names(table) %in% names(columns)], columns))
}

# A list with a column for each of `names`, which join the prefix if there are several.
named_columns <- function(values, prefix, names) {
  values <- matrix(values, ncol = length(names))
  columns <- lapply(seq_along(names), function(k) values[, k])
  stats::setNames(columns, if (length(names) == 1L) prefix else paste(prefix, names, sep = "_"))
}
