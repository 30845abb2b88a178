#' Find rows that the model should not be trusted on
#'
#' Hotelling's \eqn{T^2 = \sum_a t_a^2 / var(t_a)} measures how far a row lies
#' from the centre within the model's components, and \eqn{Q} is the sum of
#' squares of scaled x that they leave. The leverage is
#' \eqn{1 / n + T^2 / (n - 1)}.
#'
#' @section Limits:
#' Each of the two limits takes half of `1 - level`, so that this share of
#' clean new rows passes one or the other. They come from the out-of-fold
#' \eqn{T^2} and \eqn{Q} of the training rows, less gross outliers, because a
#' model fits its own rows too well when predictors are many. For that reason
#' `type = "cv"` finds odd training rows best. The training rows' own \eqn{T^2}
#' has the beta distribution's limit.
#'
#' `y_outlier` marks an error beyond the normal limit for the out-of-fold errors
#' at that leverage. A training row is always judged by its out-of-fold error.
#'
#' @inheritParams assess
#' @param newdata `NULL` for the training rows, or new rows as for
#'   [predict()][predict.briskpls].
#' @param ... Must be empty.
#' @param level Number between 0 and 1: the share of clean rows to pass.
#' @param type String, for training rows: `"fit"` for their values in the fit to
#'   all rows, or `"cv"` for their out-of-fold values.
#' @param row Whole number or row name: the row, of `newdata` or of those used
#'   in training.
#' @return `diagnose()`: a data frame with a row for each row: `t2`, `q`,
#'   `leverage`, `t2_limit`, `q_limit` and `outlier`. Where y is known it adds
#'   `residual` (observed minus predicted; a matrix for several responses) and
#'   `y_outlier`.
#'
#'   `contributions()`: a data frame with each `term`'s part in that row's `t2`
#'   and `q`, which add up to them, and its signed `residual`.
#'
#'   Both have a `plot()` method.
#' @examples
#' fit <- plsreg(fat ~ spectra, tecator[1:172, ], ncomp = 10)
#' new <- tecator[173:215, ]
#' new$spectra[5, 40] <- new$spectra[5, 40] + 0.02
#' checks <- diagnose(fit, new)
#' checks[checks$outlier, ]
#' plot(checks)
#' plot(contributions(fit, 5, new))
#' @export
diagnose <- function(fit, newdata = NULL, y = NULL, level = 0.99, ncomp = NULL, type = "fit", ...) {
  check_dots(...)
  refuse_models(check_model(fit), "`diagnose()`", c("kernel", "mixed"))
  ncomp <- check_ncomp(fit, ncomp)
  check_number(level, "level", 0, 1)
  is_cv <- check_choice(type, "type", c("fit", "cv")) == "cv"
  if (is.null(newdata)) {
    check_no_response(y)
  } else if (is_cv) {
    stop_input("`type = \"cv\"` is for training rows, not `newdata`.")
  }
  if (is.null(fit$data)) {
    limits <- kept_limit(fit, "distances", ncomp, level, "`diagnose()`")
  } else {
    fit <- validated(fit)
    sample <- distance_sample(fit, ncomp)
    limits <- distance_limits(sample, level)
  }
  limits[2L] <- max(limits[2L], rounding_q(fit))
  rows <- rows_to_score(fit, newdata)
  scores <- unit_scores(fit, rows$x, ncomp)
  if (is_cv) {
    distances <- average_by_row(sample$distances, fit$validation$held_out, fit$n)
  } else {
    distances <- cbind((fit$n - 1) * row_squares(scores), residual_squares(fit, rows$x, scores))
    limits[1L] <- if (is.null(newdata)) {
      training_t2_limit(fit$n, ncomp, (1 - level) / 2)
    } else {
      limits[1L]
    }
  }
  table <- data.frame(
    t2 = distances[, 1L],
    q = distances[, 2L],
    leverage = fit$spec$center / fit$n + distances[, 1L] / (fit$n - 1),
    t2_limit = rep(limits[1L], nrow(distances)),
    q_limit = rep(limits[2L], nrow(distances)),
    row.names = if (!is.null(rows$labels)) make.unique(rows$labels)
  )
  table$outlier <- table$t2 > table$t2_limit * (1 + 1e-9) | table$q > table$q_limit
  if (fit$spec$model != "class") {
    table <- add_y_checks(table, fit, newdata, y, scores, type, level)
  }
  structure(table, class = c("briskpls_diagnosis", "data.frame"))
}

# The out-of-fold T2 and Q of the training rows, as error_sample() gives their errors.
distance_sample <- function(fit, ncomp) {
  data <- fit$data
  splits <- fit$validation$plan$splits
  run <- fit_splits(data, fit$spec, splits, ncomp, "x_residuals", new_progress("Diagnosing"))
  trained_on <- rep(training_totals(data, splits), splits$test_sizes)
  list(
    distances = cbind(
      pmax(0, trained_on - 1) * row_squares(held_out_scores(run, ncomp)),
      run$x_residuals
    ),
    weights = row_weights(data)[splits$test],
    units = predicted_units(fit)
  )
}

# Where the components span x, Q is rounding error, and no larger than this.
rounding_q <- function(fit) {
  components <- fit$components
  sum((components$x_factor * (1e-7 * components$x_sd + 1e-13 * abs(components$x_center)))^2)
}

standardized_rows <- function(components, x) t((t(x) - components$x_center) * components$x_factor)

x_residuals <- function(components, x, scores) {
  standardized_rows(components, x) -
    tcrossprod(scores, first_columns(components$x_loadings, ncol(scores)))
}

residual_squares <- function(fit, x, scores) {
  components <- fit$components
  factors <- components$x_factor
  loadings <- first_columns(components$x_loadings, ncol(scores)) *
    ifelse(factors > 0, 1 / factors, 0)
  squares <- .Call(
    ffi_measure_rows,
    x,
    cbind(rep(1, nrow(x)), scores),
    cbind(components$x_center, loadings),
    factors,
    "length"
  )^2
  gappy <- which(is.na(squares) & fit$spec$na_action == "estimate" & !is.na(rowSums(scores)))
  left <- x_residuals(components, x[gappy, , drop = FALSE], scores[gappy, , drop = FALSE])
  replace(squares, gappy, rowSums(left^2, na.rm = TRUE))
}

add_y_checks <- function(table, fit, newdata, y, scores, type, level) {
  ncomp <- ncol(scores)
  observed <- if (is.null(newdata)) fit$data$y else new_response(fit, newdata, y, nrow(scores))
  if (is.null(observed)) {
    return(table)
  }
  sample <- if (!is.null(fit$data)) error_sample(fit, ncomp)
  limits <- if (is.null(sample)) {
    kept_limit(fit, "errors", ncomp, level)
  } else {
    error_limits(sample, level)
  }
  if (is.null(newdata)) {
    residuals <- observed - training_predictions(fit, ncomp, type)
    errors <- average_by_row(sample$errors, fit$validation$held_out, fit$n)
  } else {
    residuals <- observed - predict_from_scores(fit$components, scores)
    errors <- abs(residuals) / error_inflation(scores)
  }
  limits <- pmax(limits, 1e-7 * fit$components$y_sd)
  table$residual <- by_response(residuals, NULL, fit$responses)
  table$y_outlier <- rowSums(errors > rep(limits, each = nrow(errors))) > 0
  table
}

#' @rdname diagnose
#' @export
contributions <- function(fit, row, newdata = NULL, ncomp = NULL, ...) {
  check_dots(...)
  refuse_models(check_model(fit), "A variable's contribution", c("kernel", "mixed"))
  ncomp <- check_ncomp(fit, ncomp)
  rows <- rows_to_score(fit, newdata)
  labels <- rows$labels %||% as.character(seq_len(nrow(rows$x)))
  label <- if (!missing(row) && is.character(row)) {
    check_choice(row, "row", labels)
  } else {
    labels[check_count(if (!missing(row)) row, "row", 1, length(labels))]
  }
  x <- rows$x[if (is.character(row)) match(row, labels) else row, , drop = FALSE]
  components <- fit$components
  scores <- unit_scores(fit, x, ncomp)
  residual <- c(x_residuals(components, x, scores))
  direction <- c(first_columns(components$rotations, ncomp) %*% t(scores))
  table <- data.frame(
    term = predictor_names(fit),
    t2 = (fit$n - 1) * c(standardized_rows(components, x)) * direction,
    q = residual^2,
    residual = residual
  )
  structure(
    table,
    class = c("briskpls_contributions", "data.frame"),
    axis = model_axis(fit),
    row = label
  )
}
