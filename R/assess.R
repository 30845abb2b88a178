#' Assess predictions against known values
#'
#' @inheritParams x_scores
#' @param newdata Rows to predict, as for [predict()][predict.briskpls]. `NULL`
#'   assesses the out-of-fold predictions of the training rows, with their case
#'   weights.
#' @param y The observed responses: a numeric vector, matrix or data frame.
#'   `NULL` takes them from `newdata`. Several are matched by name.
#' @param ... For [plsreg_mixed()], `random` and `new_groups`. Otherwise it must
#'   be empty.
#' @return For a class model, see [confusion_matrix()]. Otherwise a data frame
#'   with a row for each `response`. Rows that lack an
#'   observed or a predicted value do not count.
#' * `n`: the rows assessed.
#' * `rmse`, `mae`: the root mean squared and the mean absolute error.
#' * `bias`, `sep`: the mean and the standard deviation of predicted minus
#'   observed.
#' * `r2`: 1 - SSE / SST of the assessed rows.
#' * `r`, `slope`: the correlation, and the slope of predicted on observed.
#' * `rpd`: the standard deviation of the observed values, over `sep`.
#' @examples
#' fit <- plsreg(cbind(water, fat, protein) ~ spectra, tecator[1:172, ])
#' assess(fit, tecator[173:215, ])
#' @export
assess <- function(fit, newdata = NULL, y = NULL, ncomp = NULL, ...) {
  ncomp <- check_ncomp(check_model(fit), ncomp)
  if (fit$spec$model != "mixed" || is.null(newdata)) {
    check_dots(...)
  }
  if (fit$spec$model == "class") {
    return(assess_classes(fit, newdata, y, ncomp)$figures)
  }
  if (is.null(newdata)) {
    check_no_response(y)
    data <- training_rows(fit, "`assess()` without `newdata`")
    return(error_table(data$y, training_predictions(fit, ncomp, "cv"), data$weights))
  }
  predicted <- as.matrix(predict(fit, newdata, ncomp = ncomp, ...))
  observed <- new_response(fit, newdata, y, nrow(predicted)) %||% stop_unobserved(fit$responses)
  error_table(observed, predicted)
}

check_no_response <- function(y) {
  if (!is.null(y)) {
    stop_input("`y` needs `newdata`.")
  }
}

stop_unobserved <- function(responses) {
  stop_input(
    "`newdata` does not hold the response ",
    listed(quoted(responses)),
    ".",
    hint = "Give the observed values as `y`."
  )
}

# The response's columns as `newdata` holds them, or NULL if it does not.
response_in <- function(fit, newdata, responses = fit$responses) {
  names <- if (is.null(fit$formula)) responses else all.vars(fit$formula[[2L]])
  if (!is.list(newdata) || !all(names %in% names(newdata))) {
    return(NULL)
  }
  if (!is.null(fit$formula)) {
    evaluate_response(fit$formula[[2L]], newdata, globalenv())
  } else if (!any(names %in% fit$blueprint$names)) {
    .subset(newdata, names)
  }
}

# The observed responses of `rows` new rows in the model's order, or NULL if unknown.
new_response <- function(fit, newdata, y, rows) {
  y <- y %||% response_in(fit, newdata)
  if (is.null(y)) {
    return(NULL)
  }
  observed <- match_responses(y, fit, rows)
  if (nrow(observed) != rows) {
    stop_input("`newdata` has ", counted(rows, "row"), ", but `y` has ", nrow(observed), ".")
  }
  check_not_infinite(observed, "y")
  observed
}

# `like` is a model or a summary.
match_responses <- function(y, like, rows) {
  responses <- like$responses
  q <- length(responses)
  units <- like$blueprint$response_units
  if (!is.list(y)) {
    y <- in_unit(y, units, responses[1L])
  } else if (!is.null(units)) {
    y <- in_units(y, if (length(y) == 1L) stats::setNames(units[1L], names(y)) else units)
  }
  if (rows == 1L && q > 1L && is.atomic(y) && is.null(dim(y))) {
    y <- t(y)
  }
  is_named <- is.list(y) || !is.null(colnames(y))
  observed <- as_response(y)
  has_names <- !identical(responses, paste0("y", seq_len(q)))
  if (is_named && has_names && ncol(observed) > 1L) {
    observed <- observed[, match_names(responses, colnames(observed), "y"), drop = FALSE]
  }
  check_width(ncol(observed), q, "y")
  colnames(observed) <- responses
  observed
}


error_table <- function(observed, predicted, weights = NULL) {
  as_table(error_columns(observed, predicted, weights))
}

error_columns <- function(observed, predicted, weights) {
  means <- .Call(ffi_agreement, observed, predicted, weights)
  n <- means$rows
  variance <- means$observed_variance
  table <- list(
    rmse = sqrt(means$squared_error),
    mae = means$absolute_error,
    bias = means$error,
    sep = sqrt(means$error_variance * n / (n - 1)),
    r2 = 1 - means$squared_error / variance,
    r = means$covariance / sqrt(variance) / sqrt(means$predicted_variance),
    slope = means$covariance / variance,
    rpd = sqrt(variance / means$error_variance)
  )
  for (k in seq_along(table)) {
    table[[k]][is.nan(table[[k]]) | table[[k]] == -Inf] <- NA_real_
  }
  c(list(response = dimnames(observed)[[2L]], n = as.integer(n)), table)
}
