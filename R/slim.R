#' A model without its training rows
#'
#' For deployment, or for sharing a model whose data must stay private. It
#' still predicts at every count, and gives its coefficients, loadings and
#' [component_table()].
#'
#' For the count kept, a class model keeps its probabilities, and a validated
#' model keeps its prediction intervals and [diagnose()] limits at the levels
#' 0.5, 0.68, 0.8, 0.9, 0.95, 0.975, 0.99, 0.995 and 0.999. What else needs the
#' rows says so. A kernel model cannot predict without its training x, so it
#' keeps that.
#'
#' @inheritParams component_table
#' @return The smaller model.
#' @examples
#' fit <- plsreg(fat ~ spectra, tecator)
#' small <- slim(fit)
#' c(object.size(fit), object.size(small))
#' predict(small, tecator[1:2, ], interval = "prediction")
#' @export
slim <- function(fit, ...) {
  check_dots(...)
  check_model(fit)
  fit$summary <- NULL
  if (is.null(fit$data)) {
    return(fit)
  }
  if (fit$spec$model == "class") {
    fit <- validated(fit)
  }
  if (!is.null(fit$validation)) {
    fit$calibration <- calibrate(fit)
  }
  # A call made by do.call() holds its arguments' values.
  is_data <- vapply(
    as.list(fit$call),
    function(part) !is.language(part) && utils::object.size(part) > 1000,
    NA
  )
  fit$call[is_data] <- list(quote(omitted))
  without_rows(fit)
}

kept_levels <- c(0.5, 0.68, 0.8, 0.9, 0.95, 0.975, 0.99, 0.995, 0.999)

calibrate <- function(fit) {
  model <- fit$spec$model
  at_levels <- function(limit, sample) lapply(kept_levels, limit, sample = sample)
  errors <- if (model != "class") error_sample(fit, fit$ncomp)
  list(
    ncomp = fit$ncomp,
    levels = kept_levels,
    sharpness = if (model == "class") class_sharpness(fit, fit$ncomp),
    intervals = if (model != "class") at_levels(error_quantiles, errors),
    errors = if (model != "class") at_levels(error_limits, errors),
    distances = if (!model %in% c("kernel", "mixed")) {
      at_levels(distance_limits, distance_sample(fit, fit$ncomp))
    }
  )
}

# A limit that slim() kept.
kept_limit <- function(fit, name, ncomp, level, what) {
  place <- match(round(level, 9L), fit$calibration$levels)
  if (!identical(fit$calibration$ncomp, ncomp)) {
    stop_without_rows(what)
  }
  if (is.na(place)) {
    stop_input(
      "A slimmed model knows `level` ",
      listed(fit$calibration$levels, 20L, "or"),
      " only."
    )
  }
  fit$calibration[[name]][[place]]
}

without_rows <- function(fit) {
  fit$ss <- model_ss(fit)
  if (!is.null(fit$validation)) {
    fit$validation[c("predicted", "units")] <- list(count_predicted(fit), predicted_units(fit))
    fit$validation$held_out <- NULL
    fit$validation$plan$splits <- NULL
    fit$validation$plan$grouping <- describe_grouping(fit)
  }
  fit$components[c("scores", "offsets")] <- NULL
  fit$opls$scores <- NULL
  fit$spec$estimates <- NULL
  fit$data <- NULL
  fit
}
