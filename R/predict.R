#' Predict new rows
#'
#' Columns are matched by name, and by position only if either side has no
#' names. Extra columns are ignored. Names that [read.csv()] has changed, such
#' as `X1100` for `1100`, still match. Predictors are never read from the
#' workspace.
#'
#' @section Intervals:
#' An interval is a finite-sample (conformal) quantile of the absolute
#' out-of-fold errors, each divided by \eqn{\sqrt{1 + h}} for its row's leverage
#' \eqn{h}, and is widened again by the new row's own. It assumes only that new
#' rows are like the training rows; [diagnose()] tells whether they are. Where
#' there are too few rows or groups for the `level` (under 19 for 0.95), it is
#' the wider of the largest error and the normal theory's limit.
#'
#' @param object A model from [plsreg()] or another fitter.
#' @param newdata A matrix or data frame of raw predictors, or one row as a
#'   vector. `NULL` gives the fitted values.
#' @param ncomp `NULL` for the count kept, or a whole number of components.
#' @param interval String: `"none"` or `"prediction"`.
#' @param level Number between 0 and 1: the share of new rows to cover.
#' @param ... Must be empty.
#' @return A vector for one response, otherwise a matrix, with a row for each
#'   row of `newdata`. A row with a missing cell gives `NA`, unless the model
#'   was fitted with `na_action = "estimate"`. With an interval, a data frame of
#'   `fit`, `lower` and `upper`; several responses are stacked, and named in
#'   `response`.
#' @examples
#' fit <- plsreg(fat ~ spectra, tecator[1:172, ])
#' predict(fit, tecator[173:177, ])
#' predict(fit, tecator$spectra[173, ], ncomp = 5)
#' predict(fit, tecator[173:177, ], interval = "prediction")
#' @export
predict.briskpls <- function(
  object,
  newdata = NULL,
  ncomp = NULL,
  interval = "none",
  level = 0.95,
  ...
) {
  check_dots(...)
  ncomp <- check_ncomp(object, ncomp)
  if (!missing(interval) && wants_interval(interval)) {
    rows <- rows_to_score(object, newdata)
    scores <- unit_scores(object, rows$x, ncomp)
    predictions <- predict_from_scores(object$components, scores)
    return(interval_table(object, predictions, scores, level, rows$labels))
  }
  if (is.null(newdata)) {
    return(fitted(object, ncomp))
  }
  predictions <- predict_matrix(object, new_rows(object, newdata), ncomp)
  by_response(predictions, given_row_names(newdata), object$responses)
}

# `x` and the `labels` of new rows, or of the training rows.
rows_to_score <- function(fit, newdata) {
  if (!is.null(newdata)) {
    return(list(x = new_rows(fit, newdata), labels = given_row_names(newdata)))
  }
  data <- training_rows(fit, "Without `newdata`, this")
  list(x = engine_rows(fit, data), labels = row_labels(data))
}

# The count to use. Past the point where extraction stopped, counts repeat that model.
check_ncomp <- function(fit, ncomp) {
  check_format(fit)
  if (is.null(ncomp)) {
    return(fit$ncomp)
  }
  ncomp <- check_count(ncomp, "ncomp")
  computed <- length(fit$components$sizes)
  if (ncomp > computed && !fit$components$exhausted) {
    stop_input(
      "`ncomp` is ",
      ncomp,
      ", but the model has ",
      counted(computed, "component"),
      ".",
      hint = paste0("Use `update(fit, max_ncomp = ", ncomp, ")`.")
    )
  }
  min(ncomp, computed)
}

# New data as the matrix that the engine saw.
new_rows <- function(fit, newdata) replay_chain(fit$prep, encode_new(fit$blueprint, newdata))

# The same for rows of training data.
engine_rows <- function(fit, data) run_steps(fit$prep, data$x, steps_left(fit$prep), data$rows)$x

# A vector for one response, else a matrix.
by_response <- function(values, row_names, responses) {
  if (length(responses) == 1L) {
    dim(values) <- NULL
    names(values) <- row_names
  } else {
    dimnames(values) <- list(row_names, responses)
  }
  values
}

centred_product <- function(fit, x, slopes, intercepts = NULL) {
  if (is.null(fit$kernel)) {
    affine(x, fit$components$x_center, slopes, intercepts)
  } else {
    kernel_affine(fit$kernel, x, fit$components$x_center, slopes, intercepts)
  }
}

# Replaces the rows of `values` that missing cells of x have spoilt, by NA or by a function
# of their estimated scores.
mend_incomplete <- function(values, fit, x, ncomp, from_scores) {
  if (is.finite(sum(values))) {
    return(values)
  }
  rows <- which(!is.finite(rowSums(values)))
  x <- take_rows(x, rows)
  check_not_infinite(x, "newdata", fit$predictors, rows)
  values[rows, ] <- NA_real_
  is_estimable <- rowSums(!is.na(x[, fit$components$x_factor > 0, drop = FALSE])) > 0
  if (fit$spec$na_action == "estimate" && any(is_estimable)) {
    components <- fit$components
    components$x_weights <- unit_weights(components)
    scores <- .Call(
      ffi_score_incomplete,
      x[is_estimable, , drop = FALSE],
      components,
      ncomp
    )
    values[rows[is_estimable], ] <- from_scores(scores)
  }
  values
}

predict_matrix <- function(fit, x, ncomp) {
  components <- fit$components
  slopes <- model_slopes(fit, ncomp)
  values <- centred_product(fit, x, slopes, components$y_center)
  mend_incomplete(values, fit, x, ncomp, function(scores) predict_from_scores(components, scores))
}

predict_from_scores <- function(components, scores) {
  loadings <- components$y_loadings[, seq_len(ncol(scores)), drop = FALSE]
  affine(scores, NULL, t(loadings), components$y_center)
}

# Scores on the scale where the training scores have length 1.
unit_scores <- function(fit, x, ncomp) {
  components <- fit$components
  rotations <- first_columns(components$rotations, ncomp) * (components$x_factor %||% 1)
  mend_incomplete(centred_product(fit, x, rotations), fit, x, ncomp, identity)
}
