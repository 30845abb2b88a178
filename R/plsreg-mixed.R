#' PLS with variance components
#'
#' For samples that cluster into batches, sites or animals:
#' \eqn{y = Xb + U_1 e_1 + \dots + U_r e_r + e}, where each factor's effects
#' \eqn{e_u} are normal with their own variance. It needs the package lme4.
#'
#' @section Method:
#' PLS on the data whitened by the current covariance alternates, up to four
#' times, with REML of y on the scores. No \eqn{n \times n} matrix is formed. At
#' full rank the model is that of [lme4::lmer()]. A variance of zero is a valid
#' result.
#'
#' Each fold estimates its own variances: first with no component, then at the
#' count that validation picks, until the pick settles or has been revised
#' twice. The other counts in the table share those variances. Where the
#' components overfit, as with many more predictors than rows, the residual
#' variance is too small; trust RMSECV. The training rows' scores are net of
#' their groups' effects.
#'
#' @section What validation measures:
#' By default, how well new rows of known groups are predicted: 10 folds, with
#' each level's rows spread over them. To ask about new groups, also give the
#' factor as `groups`. `print()` says which question was answered.
#'
#' @inheritParams pcreg
#' @param y A numeric vector: one response.
#' @param random A data frame of factors, or one vector. The formula method
#'   also takes a formula: `~ batch + site` for crossed factors, and
#'   `~ site / batch` where batch labels start again in each site. For
#'   `predict()`, the new rows' factors; by default they are columns of
#'   `newdata`.
#' @param cv As for [plsreg()], with the default folds described below.
#' @param object,fit A model from `plsreg_mixed()`.
#' @inheritParams predict.briskpls
#' @param new_groups String: what a level that training did not see does.
#'   `"fail"` stops and names it. `"population"` predicts without that effect,
#'   and widens the interval by its variance; `random` may then be left out.
#' @return `plsreg_mixed()`: a model, as from [plsreg()].
#'
#'   `variance_components()`: a data frame with a row for each factor and for
#'   the residual: `term`, `levels`, `variance`, `sd` and `share`.
#'
#'   `group_effects()`: a data frame of each `term`'s `level`s with their
#'   predicted `effect`.
#' @examplesIf requireNamespace("lme4", quietly = TRUE)
#' set.seed(1)
#' meat <- tecator[1:120, ]
#' meat$day <- rep(1:12, 10)
#' meat$fat <- meat$fat + rnorm(12, sd = 4)[meat$day]
#' fit <- plsreg_mixed(fat ~ spectra, meat, random = ~day, prep = prep_snv(), cv = 4)
#' variance_components(fit)
#' head(group_effects(fit))
#' predict(fit, meat[1:2, ], interval = "prediction")
#' predict(fit, meat$spectra[1:2, ], interval = "prediction", new_groups = "population")
#' @export
plsreg_mixed <- function(x, ...) UseMethod("plsreg_mixed")

#' @rdname plsreg_mixed
#' @export
plsreg_mixed.default <- function(
  x,
  y,
  random,
  ncomp = NULL,
  ...,
  max_ncomp = NULL,
  select = "min",
  q2_limit = 0.0975,
  cv = NULL,
  groups = NULL,
  subset = NULL,
  prep = NULL,
  scale = TRUE,
  weights = NULL,
  na_action = "fail"
) {
  check_dots(...)
  require_package("lme4", "`plsreg_mixed()`")
  response <- as_response(y)
  if (ncol(response) > 1L) {
    stop_input("`plsreg_mixed()` takes one response, since each has its own variances.")
  }
  variables <- random_variables(if (!missing(random)) random)
  terms <- random_terms(variables)
  spec <- new_spec("mixed", "auto", environment(), random = terms)
  by_row <- list(random = random_factors(variables, terms))
  fit_model(x, response, spec, environment(), match.call(), by_row, adapt = check_random_levels)
}

#' @rdname plsreg_mixed
#' @export
plsreg_mixed.formula <- function(
  formula,
  data = NULL,
  random = NULL,
  ...,
  groups = NULL,
  subset = NULL,
  weights = NULL
) {
  by_row <- c(list(random = enquo(random)), row_arguments(groups, subset, weights))
  fit_formula(plsreg_mixed.default, formula, data, by_row, match.call(), ...)
}

random_variables <- function(random, name = "group") {
  if (is.matrix(random)) {
    random <- as.data.frame(random)
  }
  if (is.atomic(random) && !is.null(random)) {
    random <- stats::setNames(list(random), name)
  }
  is_table <- is.list(random) &&
    length(random) > 0L &&
    all(vapply(random, is.atomic, NA)) &&
    length(unique(lengths(random))) == 1L &&
    !is.null(names(random)) &&
    !anyDuplicated(names(random))
  if (!is_table) {
    stop_input(
      "`random` must be a data frame of factors, not ",
      described(random),
      ".",
      hint = "With a formula and data, use `random = ~ batch + site`."
    )
  }
  random
}

# The variables that each term crosses.
random_terms <- function(variables) {
  crossings <- attr(variables, "crossings") %||% (diag(length(variables)) > 0)
  terms <- lapply(seq_len(ncol(crossings)), function(k) names(variables)[crossings[, k]])
  stats::setNames(terms, vapply(terms, paste, "", collapse = ":"))
}

# A factor for each term. A colon within a label is doubled, so that no two crossings look alike.
random_factors <- function(variables, terms) {
  list2DF(lapply(terms, function(names) {
    parts <- .subset(variables, names)
    if (length(parts) == 1L) {
      return(factor(parts[[1L]]))
    }
    labels <- do.call(
      paste,
      c(unname(lapply(parts, gsub, pattern = ":", replacement = "::")), sep = ":")
    )
    factor(replace(labels, !stats::complete.cases(parts), NA))
  }))
}

check_random_levels <- function(data) {
  data$random[] <- lapply(data$random, droplevels)
  counts <- vapply(data$random, nlevels, 0L)
  bad <- which(counts < 2L | counts == nrow(data$y))
  if (length(bad) > 0L) {
    stop_input(
      "The random factor ",
      quoted(names(counts)[bad[1L]]),
      " has ",
      if (counts[bad[1L]] < 2L) "a single level" else "a level for every row",
      ", so its variance cannot be estimated."
    )
  }
  with_default_strata(data, data$random[[which.max(counts)]])
}
