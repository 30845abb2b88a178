#' Methods for the generics of the pls package
#'
#' With pls attached, `scores()`, `loadings()` and `RMSEP()` take briskpls
#' models, and return pls's own classes, which its `plot()` methods draw.
#'
#' @param object A model from [plsreg()] or another fitter.
#' @param estimate `NULL`, or a vector of `"train"`, `"CV"` and `"test"`. The
#'   default is `"test"` with `newdata`, else `"CV"` for a validated model, else
#'   `"train"`.
#' @param newdata `NULL`, or a data frame of new rows with their responses.
#' @param ... Must be empty.
#' @return [x_scores()], [x_loadings()], or the errors of every count.
#' @examplesIf requireNamespace("pls", quietly = TRUE)
#' fit <- plsreg(octane ~ NIR, pls::gasoline, max_ncomp = 6)
#' pls::RMSEP(fit)
#' plot(pls::scores(fit))
#' @name pls-generics
NULL

with_explained <- function(values, fit, class) {
  shares <- shown_model(fit)$components$x_explained
  explained <- if (!is.null(shares)) {
    stats::setNames(100 * shares[seq_len(ncol(values))], colnames(values))
  }
  structure(values, class = class, explvar = explained)
}

# nolint start: object_name_linter. The generics fix these names.

#' @rdname pls-generics
#' @exportS3Method pls::scores
scores.briskpls <- function(object, ...) {
  check_dots(...)
  with_explained(x_scores(object), object, "scores")
}

#' @rdname pls-generics
#' @exportS3Method pls::loadings
loadings.briskpls <- function(object, ...) {
  check_dots(...)
  with_explained(x_loadings(object), object, "loadings")
}

#' @rdname pls-generics
#' @exportS3Method pls::RMSEP
RMSEP.briskpls <- function(object, estimate = NULL, newdata = NULL, ...) {
  # nolint end
  check_dots(...)
  default <- if (!is.null(newdata)) {
    "test"
  } else if (is.null(object$validation)) {
    "train"
  } else {
    "CV"
  }
  estimate <- pick_names(
    estimate %||% default,
    c("train", "CV", if (!is.null(newdata)) "test"),
    "estimate"
  )
  table <- component_table(
    if ("CV" %in% estimate) validated(object) else object,
    by_response = TRUE
  )
  counts <- unique(table$ncomp)
  q <- length(object$responses)
  errors <- list(train = table$rmse, CV = table$rmsecv)
  if ("test" %in% estimate) {
    refuse_models(object, "A test RMSE", "class")
    errors$test <- t(vapply(
      counts,
      function(h) assess(object, newdata, ncomp = h)$rmse,
      numeric(q)
    ))
  }
  values <- aperm(array(unlist(errors[estimate]), c(length(counts), q, length(estimate))), 3:1)
  dimnames(values) <- list(
    estimate = estimate,
    response = object$responses,
    model = c("(Intercept)", sprintf("%d comps", counts[-1L]))
  )
  structure(
    list(val = values, type = "RMSEP", comps = counts, cumulative = TRUE, call = match.call()),
    class = "mvrVal"
  )
}
