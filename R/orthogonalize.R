#' The OPLS form of a model
#'
#' Turns the components of a one-response or two-class PLS model into one
#' predictive component, and others whose scores are orthogonal to y. They are
#' those of Trygg and Wold's algorithm. They span the same space, so
#' predictions and validation do not change: OPLS is easier to read, not better
#' at predicting.
#'
#' @inheritParams component_table
#' @return The model. [x_scores()], the other accessors and the plots now give
#'   the `predictive` component and then `orthogonal1`, `orthogonal2` and so on,
#'   for the count kept.
#' @references Trygg, J. and Wold, S. (2002). Orthogonal projections to latent
#'   structures (O-PLS). *Journal of Chemometrics* 16, 119-128.
#' @examples
#' opls <- orthogonalize(plsclass(tecator$spectra, tecator$fat > 20, ncomp = 5))
#' head(x_scores(opls), 3)
#' plot(opls, c("scores", "s_plot"))
#' @export
orthogonalize <- function(fit, ...) {
  check_dots(...)
  refuse_models(check_model(fit), "OPLS", c("kernel", "mixed", "pcr"))
  if (length(fit$responses) > 1L) {
    stop_input(
      "OPLS needs one response or two classes, but the model has ",
      length(fit$responses),
      "."
    )
  }
  if (isTRUE(fit$data$has_gaps)) {
    stop_input("OPLS needs complete rows.", hint = "Fit with `prep = prep_impute()`.")
  }
  fit$opls <- opls_components(fit$components, fit$ncomp)
  fit
}

# The orthogonal weights are the later PLS weights, negated. Their scores, and then those of
# the first weights, are made orthogonal in that order.
opls_components <- function(components, ncomp) {
  kept <- seq_len(ncomp)
  turn <- c(kept[-1L], kept[kept == 1L])
  weights <- unit_weights(components, ncomp) *
    rep(ifelse(kept == 1L, 1, -1), each = length(components$x_factor))
  mix <- crossprod(first_columns(components$x_loadings, ncomp), weights)
  sizes <- numeric()
  if (ncomp > 0L) {
    factors <- orthonormalize(mix[, turn, drop = FALSE])
    sizes <- factors$sizes[order(turn)]
    mix <- factors$basis[, order(turn), drop = FALSE] * rep(sign(sizes), each = ncomp)
  }
  for (name in intersect(c("rotations", "x_loadings", "scores", "y_loadings"), names(components))) {
    components[[name]] <- first_columns(components[[name]], ncomp) %*% mix
  }
  components$y_loadings[kept[-1L]] <- 0
  shares <- colSums(components$x_loadings^2)
  components$x_explained <- shares / sum(shares) * sum(components$x_explained[kept])
  components[c("x_weights", "sizes", "exhausted")] <- list(weights, abs(sizes), FALSE)
  components
}

# The model as the accessors and plots show it.
shown_model <- function(fit) {
  if (!is.null(check_model(fit)$opls)) {
    fit$components <- fit$opls
  }
  fit
}

component_names <- function(fit, comps) {
  if (is.null(fit$opls)) {
    sprintf("comp%d", comps)
  } else {
    ifelse(comps == 1L, "predictive", sprintf("orthogonal%d", comps - 1L))
  }
}

describe_opls <- function(fit) {
  shares <- fit$opls$x_explained
  if (length(shares) > 0L) {
    sprintf(
      "OPLS form: 1 predictive component (R2X %.3f) and %d orthogonal (R2X %.3f)",
      shares[1L],
      length(shares) - 1L,
      sum(shares[-1L])
    )
  }
}

panel_s_plot <- function(fit, view, k) {
  fit$ncomp <- view$ncomp
  components <- orthogonalize(fit)$opls
  if (view$ncomp == 0L) {
    return(empty_panel("S-plot"))
  }
  table <- data.frame(
    term = predictor_names(fit),
    covariance = components$x_loadings[, 1L] * components$sizes[1L] / (fit$n - 1),
    correlation = c(loading_correlations(fit, components, 1L))
  )
  open_panel(
    c(0, table$covariance),
    c(-1, 1),
    "S-plot",
    "Covariance with the predictive score",
    "Correlation"
  )
  zero_lines(v = 0)
  draw_points(table$covariance, table$correlation)
  top <- order(-abs(table$covariance * table$correlation))
  label_points(table$covariance[top], table$correlation[top], table$term[top], most = 8L)
  if (fit$spec$scale == "unit") {
    top_note("Unit scaling makes this a line; use scale = \"pareto\"")
  }
  table
}
