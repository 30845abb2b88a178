#' Coefficients
#'
#' `cbind(1, x) %*% coef(fit)` equals `predict(fit, x)`, whatever the scaling,
#' where `x` has been through the model's preprocessing.
#'
#' @inheritParams predict.briskpls
#' @param standardized Flag: give the change in y, in its standard deviations,
#'   for one standard deviation of each predictor? The intercept is then 0.
#' @return The intercept and then the slopes: a named vector for one response,
#'   otherwise a matrix.
#' @examples
#' fit <- plsreg(octane ~ ., cornell)
#' coef(fit)
#' coef(fit, ncomp = 1, standardized = TRUE)
#' @export
coef.briskpls <- function(object, ncomp = NULL, standardized = FALSE, ...) {
  check_dots(...)
  object <- refuse_models(unclass(object), "A coefficient", "kernel")
  values <- coefficient_matrix(object, check_ncomp(object, ncomp))
  if (check_flag(standardized, "standardized")) {
    y_sd <- object$components$y_sd
    values <- values * outer(c(0, object$components$x_sd), ifelse(y_sd > 0, 1 / y_sd, 0))
  }
  by_response(values, term_names(object), object$responses)
}

model_slopes <- function(fit, ncomp) {
  if (ncomp == fit$ncomp) fit$slopes else slopes_at(fit$components, ncomp)
}

coefficient_matrix <- function(fit, ncomp) {
  slopes <- model_slopes(fit, ncomp)
  levels <- .colSums(slopes * fit$components$x_center, dim(slopes)[1L], dim(slopes)[2L])
  rbind(fit$components$y_center - levels, slopes)
}

predictor_names <- function(fit) fit$predictors %||% paste0("x", seq_len(fit$blueprint$width))

term_names <- function(fit) c("(Intercept)", predictor_names(fit))

#' Fitted values and residuals
#'
#' @inheritParams predict.briskpls
#' @param type String: `"fit"` for the fit to all rows, or `"cv"` for
#'   out-of-fold predictions. These are averaged over repeats, and are `NA` for
#'   the first block of [cv_forward()].
#' @return A vector for one response, otherwise a matrix, with a row for each
#'   row used. Where rows were left out, the names tell which remain. Residuals
#'   are observed minus predicted.
#' @examples
#' fit <- plsreg(octane ~ ., cornell)
#' cbind(fit = fitted(fit), cv = fitted(fit, type = "cv"), residual = residuals(fit))
#' nobs(fit)
#' @export
fitted.briskpls <- function(object, ncomp = NULL, type = "fit", ...) {
  check_dots(...)
  rows <- fitted_rows(object, ncomp, type)
  by_response(rows$predicted, rows$labels, object$responses)
}

#' @rdname fitted.briskpls
#' @export
residuals.briskpls <- function(object, ncomp = NULL, type = "fit", ...) {
  check_dots(...)
  rows <- fitted_rows(object, ncomp, type)
  by_response(rows$observed - rows$predicted, rows$labels, object$responses)
}

#' @rdname fitted.briskpls
#' @export
nobs.briskpls <- function(object, ...) {
  # stats::step() and others pass `use.fallback`.
  if (!identical(...names(), "use.fallback")) {
    check_dots(...)
  }
  object$n
}

# Predictions of the rows that took part in training.
training_predictions <- function(fit, ncomp, type) {
  if (type == "fit") {
    scores <- first_columns(fit$components$scores, ncomp)
    return(predict_from_scores(fit$components, scores) + (fit$components$offsets %||% 0))
  }
  training_rows(fit, "An out-of-fold value")
  held_out <- validated(fit)$validation$held_out
  average_by_row(held_out_predictions(held_out, ncomp), held_out, fit$n)
}

# Observed and predicted values and labels of the training rows, those of zero weight included.
fitted_rows <- function(fit, ncomp, type) {
  ncomp <- check_ncomp(fit, ncomp)
  check_choice(type, "type", c("fit", "cv"))
  data <- training_rows(fit, "A fitted value")
  rows <- list(
    observed = data$y,
    predicted = training_predictions(fit, ncomp, type),
    labels = row_labels(data)
  )
  aside <- data$unweighted
  if (is.null(aside)) {
    return(rows)
  }
  position <- order(order(aside$is_aside))
  predicted <- predict_matrix(fit, replay_chain(fit$prep, aside$data$x), ncomp) +
    known_effects(fit, aside$data$random, ncomp)
  list(
    observed = rbind(rows$observed, aside$data$y)[position, , drop = FALSE],
    predicted = rbind(rows$predicted, predicted)[position, , drop = FALSE],
    labels = c(rows$labels, row_labels(aside$data))[position]
  )
}

#' Refit a model with other arguments
#'
#' As for [lm()], the call is changed and run again where `update()` is called,
#' so the data must still be there. A new `subset` replaces the old one, and
#' counts the rows of the data as first given.
#'
#' @inheritParams predict.briskpls
#' @param formula. `NULL`, or a formula in which `.` stands for the old side,
#'   such as `. ~ . - x`.
#' @param ... Named arguments of the fitter. `NULL` restores the default.
#' @param evaluate Flag: `FALSE` returns the new call.
#' @return The new model.
#' @examples
#' fit <- plsreg(octane ~ ., cornell)
#' update(fit, subset = -11, ncomp = 2)
#' update(fit, . ~ . - polymer)
#' @export
# nolint start: object_name_linter. The argument has the name that it has for lm().
update.briskpls <- function(object, formula. = NULL, ..., evaluate = TRUE) {
  # nolint end
  call <- object$call
  changes <- as.list(substitute(list(...)))[-1L]
  if (length(changes) > 0L && !all(nzchar(names(changes) %||% ""))) {
    stop_input("Every argument that `update()` changes must be named.")
  }
  if (!is.null(formula.)) {
    changes$formula <- updated_formula(object$formula, formula.)
  }
  for (name in names(changes)) {
    if (!is.null(changes[[name]]) || name %in% names(call)) call[[name]] <- changes[[name]]
  }
  if (check_flag(evaluate, "evaluate")) eval(call, parent.frame()) else call
}

updated_formula <- function(old, new) {
  if (is.null(old) || !inherits(new, "formula")) {
    stop_input("`formula.` must be a formula, and the model must have been fitted with one.")
  }
  fill <- function(side, previous) do.call(substitute, list(side, list(. = previous)))
  response <- if (length(new) == 3L) fill(new[[2L]], old[[2L]]) else old[[2L]]
  call("~", response, fill(new[[length(new)]], old[[3L]]))
}
