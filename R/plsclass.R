#' PLS discriminant analysis
#'
#' Fits PLS to indicators of the classes, and classifies by linear discriminant
#' analysis on the scores, which unlike the largest indicator does not hide a
#' middle class. Both are learnt again in each fold.
#'
#' @section Validation:
#' The default is 10 folds, always the same, and shuffled folds are stratified
#' by class. `"min"` and `"one_se"` go by the balanced error rate, the mean of
#' the classes' out-of-fold error rates; the Q2 rules go by the indicators. A
#' class that a fold's training rows lack is never predicted there.
#'
#' If you give neither `cv` nor `groups`, and most of at most 5,000 rows lie in
#' small clusters of one class, three times closer to each other than to any
#' other row, these are kept together as replicates, and `print()` says so.
#'
#' @section Probabilities:
#' Training scores separate even random labels when predictors are many, so
#' their probabilities are far too sure. The log posteriors are therefore
#' multiplied by the one factor that makes the out-of-fold classes likeliest.
#' The predicted class stays the same.
#'
#' @inheritParams plsreg
#' @param y A factor, or a character, logical or whole-number vector: each
#'   row's class. Every class needs two rows. Unused levels are dropped.
#' @param cv As for [plsreg()], with the default folds described below.
#' @param priors `NULL` for the training rows' class shares, `"equal"`, or a
#'   vector of positive numbers, named by class or in the order of the levels.
#' @param object A model from `plsclass()`.
#' @inheritParams predict.briskpls
#' @param type String. For `predict()`: `"class"`, `"prob"`, or `"response"` for
#'   the predicted indicators. For `fitted()`: `"fit"`, or `"cv"` for out of fold.
#' @return `plsclass()`: a model, as from [plsreg()]; see also
#'   [confusion_matrix()]. `predict()` and `fitted()`: a factor, or for
#'   probabilities a matrix with a column for each class.
#' @references Barker, M. and Rayens, W. (2003). Partial least squares for
#'   discrimination. *Journal of Chemometrics* 17, 166-173.
#' @examples
#' fit <- plsclass(Species ~ ., iris)
#' fit
#' plot(fit)
#' round(predict(fit, iris[c(1, 71, 150), ], type = "prob"), 2)
#' @export
plsclass <- function(x, ...) UseMethod("plsclass")

#' @rdname plsclass
#' @export
plsclass.default <- function(
  x,
  y,
  ncomp = NULL,
  ...,
  priors = NULL,
  max_ncomp = NULL,
  select = "min",
  q2_limit = 0.0975,
  cv = NULL,
  groups = NULL,
  subset = NULL,
  prep = NULL,
  scale = TRUE,
  scale_y = scale,
  method = "auto",
  weights = NULL,
  na_action = "fail"
) {
  check_dots(...)
  spec <- new_spec("class", check_choice(method, "method", pls_methods), environment())
  classes <- as_classes(y)
  codes <- matrix(as.double(classes), dimnames = list(NULL, attr(classes, "name")))
  as_indicators <- function(data) with_indicators(data, levels(classes), priors)
  fit_model(x, codes, spec, environment(), match.call(), adapt = as_indicators)
}

#' @rdname plsclass
#' @export
plsclass.formula <- function(
  formula,
  data = NULL,
  ...,
  groups = NULL,
  subset = NULL,
  weights = NULL
) {
  fit_formula(
    plsclass.default,
    formula,
    data,
    row_arguments(groups, subset, weights),
    match.call(),
    ...
  )
}

# A factor with the attribute `name`. A blank label, as an empty cell is read, is missing.
as_classes <- function(y) {
  if (missing(y)) {
    stop_without_response()
  }
  columns <- response_columns(y)
  labels <- if (length(columns) == 1L) columns[[1L]]
  if (!is.atomic(labels) || is.null(labels) || NCOL(labels) != 1L) {
    stop_input("`y` must be one vector of class labels, not ", described(y), ".")
  }
  if (is.numeric(labels) && any(labels != trunc(labels) | is.infinite(labels), na.rm = TRUE)) {
    stop_input(
      "`y` holds measurements, not classes.",
      hint = "Use `plsreg()`, or make it a factor."
    )
  }
  classes <- factor(if (is.numeric(labels)) replace(c(labels), is.na(labels), NA) else labels)
  known <- levels(classes)[nzchar(trimws(levels(classes)))]
  twins <- known[trimws(known) %in% trimws(known)[duplicated(trimws(known))]]
  if (length(twins) > 0L) {
    stop_input(
      "The classes ",
      listed(quoted(twins)),
      " differ only in spaces.",
      hint = "Use `trimws()`."
    )
  }
  structure(factor(classes, known, ordered = FALSE), name = names(columns) %||% "y")
}

with_indicators <- function(data, levels, priors) {
  classes <- factor(levels[data$y], levels[sort(unique(c(data$y)))])
  lone <- levels(classes)[tabulate(classes) < 2L]
  if (length(lone) > 0L) {
    stop_input(
      "A class needs at least 2 rows, but ",
      listed(quoted(lone)),
      if (length(lone) > 1L) " have" else " has",
      " one.",
      hint = "Leave it out with `subset`, or merge it with another."
    )
  }
  data$classes <- list(
    name = colnames(data$y),
    levels = levels(classes),
    priors = check_priors(priors, levels(classes))
  )
  data$y <- indicators(classes)
  if (!is.null(data$unweighted)) {
    data$unweighted$data$y <- indicators(factor(levels[data$unweighted$data$y], levels(classes)))
  }
  with_default_strata(data, classes)
}

indicators <- function(classes) {
  shown <- if (nlevels(classes) == 2L) 2L else seq_len(nlevels(classes))
  matrix(
    outer(as.integer(classes), shown, `==`) + 0,
    ncol = length(shown),
    dimnames = list(NULL, levels(classes)[shown])
  )
}

class_codes <- function(y) if (ncol(y) == 1L) as.integer(y) + 1L else max.col(y, "first")

check_priors <- function(priors, levels) {
  if (is.null(priors)) {
    return(NULL)
  }
  if (identical(priors, "equal")) {
    priors <- rep(1, length(levels))
  } else if (!is.null(names(priors))) {
    priors <- priors[levels]
  }
  if (
    !is.numeric(priors) || length(priors) != length(levels) || !all(is.finite(priors) & priors > 0)
  ) {
    stop_input(
      "`priors` must be \"equal\", or a positive number for each of ",
      listed(quoted(levels), 10L),
      "."
    )
  }
  as.double(priors / sum(priors))
}

#' @rdname plsclass
#' @export
predict.briskpls_class <- function(object, newdata = NULL, ncomp = NULL, type = "class", ...) {
  check_dots(...)
  if (check_choice(type, "type", c("class", "prob", "response")) == "response") {
    return(
      if (is.null(newdata)) {
        fitted.briskpls(object, ncomp)
      } else {
        predict.briskpls(object, newdata, ncomp)
      }
    )
  }
  ncomp <- check_ncomp(object, ncomp)
  rows <- rows_to_score(object, newdata)
  discriminants <- new_discriminants(object, rows$x, ncomp)
  if (type == "class") {
    return(likeliest_class(object, discriminants, rows$labels))
  }
  probabilities <- exp(log_posteriors(discriminants * class_sharpness(object, ncomp)))
  dimnames(probabilities) <- list(rows$labels, object$classes$levels)
  probabilities
}

#' @rdname plsclass
#' @export
fitted.briskpls_class <- function(object, ncomp = NULL, type = "fit", ...) {
  check_dots(...)
  if (check_choice(type, "type", c("fit", "cv")) == "fit") {
    return(predict(object, ncomp = ncomp))
  }
  data <- training_rows(object, "A fitted value")
  object <- validated(object)
  posteriors <- exp(log_posteriors(held_out_discriminants(object, check_ncomp(object, ncomp))))
  likeliest_class(
    object,
    average_by_row(posteriors, object$validation$held_out, object$n),
    row_labels(data)
  )
}
