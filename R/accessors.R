#' Scores, loadings and weights
#'
#' The matrices of the model \eqn{X = TP' + E}, \eqn{Y = TQ' + F}, where
#' \eqn{X} and \eqn{Y} are centred and scaled as in the fit.
#'
#' * `x_scores()`: \eqn{T}, for the training rows or for `newdata`.
#' * `x_loadings()`: \eqn{P}.
#' * `x_weights()`: \eqn{W}, whose columns have length 1. For SIMPLS, an
#'   orthonormal basis of its weights.
#' * `x_rotations()`: \eqn{W(P'W)^{-1}}, which takes \eqn{X} straight to \eqn{T}.
#' * `y_loadings()`: \eqn{Q}.
#' * `y_scores()`: \eqn{U}, with \eqn{u_h = F_{h-1} q_h / q_h'q_h}.
#'
#' Each component's sign makes its largest y loading positive, whatever the
#' method or route.
#'
#' @inheritParams component_table
#' @param newdata `NULL` for the training rows, or new rows as for
#'   [predict()][predict.briskpls].
#' @param ncomp `NULL` for the count kept, or a whole number of components.
#' @return A matrix with a column for each component.
#' @examples
#' fit <- plsreg(linnerud[1:3], linnerud[4:6], ncomp = 2)
#' x_weights(fit)
#' y_loadings(fit)
#' x_scores(fit, linnerud[1:2, ])
#' @export
x_scores <- function(fit, newdata = NULL, ncomp = NULL, ...) {
  check_dots(...)
  fit <- shown_model(fit)
  ncomp <- check_ncomp(fit, ncomp)
  if (is.null(newdata)) {
    labels <- row_labels(training_rows(fit, "`x_scores()` without `newdata`"))
    return(by_component(fit$components$scores, fit, ncomp, 1, labels))
  }
  by_component(
    unit_scores(fit, new_rows(fit, newdata), ncomp),
    fit,
    ncomp,
    1,
    given_row_names(newdata)
  )
}

# The first columns, each times its component's size to this power.
by_component <- function(values, fit, ncomp, power, row_names) {
  kept <- seq_len(ncomp)
  values <- first_columns(values, ncomp) *
    rep(fit$components$sizes[kept]^power, each = nrow(values))
  dimnames(values) <- list(row_names, component_names(fit, kept))
  values
}

by_variable <- function(fit, ncomp, power, part) {
  fit <- refuse_models(shown_model(fit), "A predictor's loading or weight", "kernel")
  ncomp <- check_ncomp(fit, ncomp)
  by_component(part(fit$components), fit, ncomp, power, predictor_names(fit))
}

#' @rdname x_scores
#' @export
x_loadings <- function(fit, ncomp = NULL, ...) {
  check_dots(...)
  by_variable(fit, ncomp, -1, function(parts) parts$x_loadings)
}

#' @rdname x_scores
#' @export
x_weights <- function(fit, ncomp = NULL, ...) {
  check_dots(...)
  by_variable(fit, ncomp, 0, unit_weights)
}

#' @rdname x_scores
#' @export
x_rotations <- function(fit, ncomp = NULL, ...) {
  check_dots(...)
  by_variable(fit, ncomp, 1, function(parts) parts$rotations)
}

# The rotations are the weights times a triangular matrix with a positive diagonal.
unit_weights <- function(components, ncomp = length(components$sizes)) {
  if (!is.null(components$x_weights) || ncomp == 0L) {
    return(first_columns(components$x_weights %||% components$rotations, ncomp))
  }
  factors <- orthonormalize(first_columns(components$rotations, ncomp))
  signs <- ifelse(factors$sizes < 0, -1, 1)
  factors$basis * (components$x_factor > 0) * rep(signs, each = nrow(components$rotations))
}

#' @rdname x_scores
#' @export
y_loadings <- function(fit, ncomp = NULL, ...) {
  check_dots(...)
  fit <- shown_model(fit)
  ncomp <- check_ncomp(fit, ncomp)
  by_component(fit$components$y_loadings * fit$components$y_factor, fit, ncomp, -1, fit$responses)
}

#' @rdname x_scores
#' @export
y_scores <- function(fit, ncomp = NULL, ...) {
  check_dots(...)
  fit <- shown_model(fit)
  ncomp <- check_ncomp(fit, ncomp)
  data <- training_rows(refuse_models(fit, "`y_scores()`", "mixed"), "`y_scores()`")
  components <- fit$components
  loadings <- first_columns(components$y_loadings, ncomp) * components$y_factor
  overlap <- crossprod(loadings)
  scores <- affine(data$y, components$y_center, loadings * components$y_factor) -
    first_columns(components$scores, ncomp) %*% (overlap * upper.tri(overlap))
  by_component(
    scores * rep(ifelse(diag(overlap) > 0, 1 / diag(overlap), 0), each = fit$n),
    fit,
    ncomp,
    1,
    row_labels(data)
  )
}
