#' Which variables matter?
#'
#' * `vip_scores()`: the variable importance in projection,
#'   \eqn{\sqrt{p \sum_a s_a w_{ja}^2 / \sum_a s_a}}, where \eqn{w_a} are the
#'   [x_weights()] and \eqn{s_a} is the sum of squares of scaled y that
#'   component \eqn{a} explains. The squares average 1, so 1 is the usual cut.
#' * `selectivity_ratio()`: with \eqn{t = Xb / |b|} for the scaled x and its
#'   coefficients, each column's sum of squares that \eqn{t} explains, over the
#'   rest of it. Several responses pool both sums.
#'
#' A constant column gets 0 and does not count in \eqn{p}. With no component,
#' every column gets 0. Neither measure is a test: see [coef_test()]. To choose
#' variables by them and validate on the same rows would leak.
#'
#' @inheritParams x_scores
#' @param by_response Flag: give each response its own column?
#' @return A named vector, or with `by_response` a matrix.
#' @references
#' Chong, I.-G. and Jun, C.-H. (2005). *Chemometrics and Intelligent Laboratory
#' Systems* 78, 103-112. Rajalahti, T. and others (2009). The same journal, 95,
#' 35-48.
#' @examples
#' fit <- plsreg(octane ~ ., cornell, ncomp = 3)
#' vip_scores(fit)
#' selectivity_ratio(fit)
#' plot(fit, c("vip", "selectivity"))
#' @export
vip_scores <- function(fit, ncomp = NULL, by_response = FALSE, ...) {
  check_dots(...)
  ncomp <- check_ncomp(refuse_models(check_model(fit), "VIP", "kernel"), ncomp)
  components <- fit$components
  explained <- t(first_columns(components$y_loadings, ncomp) * components$y_factor)^2
  if (!check_flag(by_response, "by_response")) {
    explained <- cbind(rowSums(explained))
  }
  shares <- explained / rep(pmax(colSums(explained), .Machine$double.xmin), each = ncomp)
  squares <- unit_weights(components, ncomp)^2 %*% shares
  importance(sqrt(sum(components$x_factor > 0) * squares), fit, by_response)
}

#' @rdname vip_scores
#' @export
selectivity_ratio <- function(fit, ncomp = NULL, by_response = FALSE, ...) {
  check_dots(...)
  refuse_models(check_model(fit), "The selectivity ratio", c("kernel", "mixed"))
  ncomp <- check_ncomp(fit, ncomp)
  directions <- t(first_columns(fit$components$y_loadings, ncomp) * fit$components$y_factor)
  lengths <- sqrt(colSums(directions^2))
  directions <- directions / rep(pmax(lengths, .Machine$double.xmin), each = ncomp)
  shares <- (loading_correlations(fit, fit$components, ncomp) %*% directions)^2
  if (!check_flag(by_response, "by_response")) {
    shares <- cbind(rowSums(shares) / max(1, sum(lengths > 0)))
  }
  importance(shares / pmax(1 - shares, 0), fit, by_response)
}

importance <- function(values, fit, by_response) {
  dimnames(values) <- list(predictor_names(fit), if (by_response) fit$responses)
  if (by_response) values else stats::setNames(c(values), rownames(values))
}

# The correlation (without centring, the cosine) of each column of x with each component.
loading_correlations <- function(fit, components, ncomp) {
  squares <- components$x_sd^2 * (fit$n - 1)
  if (!fit$spec$center) {
    data <- training_rows(fit, "Without centring, this")
    squares <- colSums(engine_rows(fit, data)^2 * row_weights(data), na.rm = TRUE)
  }
  lengths <- sqrt(squares) * components$x_factor
  first_columns(components$x_loadings, ncomp) * ifelse(lengths > 0, 1 / lengths, 0)
}
