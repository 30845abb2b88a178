#' Partial least squares regression
#'
#' Fits a PLS model for one or several responses, cross-validates it and
#' chooses the number of components. Everything learnt from data is learnt
#' again inside each fold.
#'
#' @section The model:
#' With \eqn{E} and \eqn{F} the residual x and y blocks, a component takes the
#' unit weights \eqn{w} that maximise the covariance of \eqn{t = Ew} with
#' \eqn{F}, and both blocks are then deflated on \eqn{t}. The coefficients are
#' \eqn{W(P'W)^{-1}Q'}. Extraction stops when the rank of x is used up or y is
#' fitted as well as x allows; higher counts repeat that model. A constant
#' column gets the coefficient 0.
#'
#' @section Default folds:
#' Leave-one-out up to 100 rows (or groups), otherwise 10 shuffled folds. The
#' shuffle is always the same and leaves R's random stream alone.
#'
#' Replicate scans in different folds make any model look good. So if you give
#' neither `cv` nor `groups`, and rows with the same response lie less than
#' half as far from each other as from any other row, far more often than
#' chance, rows with the same response are kept together, and `print()` says
#' so. This cannot work for a response with few distinct values: give `groups`.
#'
#' @section Formulas:
#' `.` stands for every column but the response and any that `groups` or
#' `weights` names, and takes time in proportion to their number. Matrix
#' columns keep their own column names when they are the only term. Factors,
#' and text that the formula names, are coded as in [lm()]; other text is an
#' error. Terms that learn from the data, such as `poly()` and `scale()`, are
#' learnt again in each fold. The model keeps no environment, so a function in
#' the formula must be visible from the workspace.
#'
#' A data frame's column of dates, durations or quantities of the units package
#' counts as numbers in its own unit. In new rows, a duration is converted to
#' the training unit, a plain number is taken to be in it, and any other change
#' of unit is an error.
#'
#' @param x A numeric matrix or a data frame of predictors, a row for each
#'   sample. A data frame's wholly empty columns are left out, with a message.
#' @param y A numeric vector, matrix or data frame of responses. Rows with a
#'   missing response are dropped, with a message.
#' @param formula A formula such as `y ~ .`, `y ~ spectra` or
#'   `cbind(a, b) ~ .`.
#' @param data A data frame that holds the formula's variables. `groups`,
#'   `weights` and `subset` may name its columns too.
#' @param ncomp `NULL` or a whole number: the components to keep. `NULL`
#'   validates and applies `select`. A number without `cv` only fits; what
#'   later needs folds then runs the default ones. 0 gives the mean.
#' @param ... For the formula method, arguments of the default method.
#'   Otherwise it must be empty.
#' @param max_ncomp `NULL` or a whole number: the components to compute. The
#'   default is `ncomp` if given. Otherwise it is 20, or as many as the folds
#'   allow, and doubles while the least error lies in the last quarter of the
#'   range.
#' @param select String: the rule that chooses the count. One of `"min"`,
#'   `"one_se"`, `"q2"`, `"q2_any"` and `"q2_residual"`; see [choose_ncomp()].
#' @param q2_limit Number: the least Q2h of a component that the Q2 rules keep.
#' @param cv `NULL` for the default folds, a [scheme][cv], a number of shuffled
#'   folds, or a vector with a fold label for each row.
#' @param groups `NULL`, or a vector that marks rows that belong together, such
#'   as replicate scans. Folds and resamples keep a group whole.
#' @param subset `NULL`, or a vector that picks the rows to use: numbers,
#'   negative numbers, row names, or `TRUE` and `FALSE`. An empty vector of
#'   numbers keeps every row, so `subset = -outliers` works when there are none.
#' @param prep `NULL`, or a preprocessing step such as [prep_snv()], or a list
#'   of steps; see [prep_fit()].
#' @param center Flag: subtract each column's mean? With `FALSE` the model has
#'   no intercept, and sums of squares are taken about zero.
#' @param scale `TRUE` divides each column by its standard deviation,
#'   `"pareto"` by the square root of that, and `FALSE` leaves it. Scaling
#'   makes the result independent of each column's unit, and costs little on
#'   spectra.
#' @param scale_y The same for the responses, where it should differ. It
#'   matters only when there are several.
#' @param method String. `"auto"` computes the NIPALS model by the fastest
#'   accurate route, which `fit$route` records. `"nipals"` computes it by
#'   classical deflation. `"simpls"` is de Jong's model, which differs slightly
#'   for several responses.
#' @param weights `NULL`, or a numeric vector of case weights. Only their
#'   ratios matter: they are scaled to average 1, and weight every mean, scale
#'   and sum of squares. A row of weight 0 takes no part, though a regression
#'   gives it a fitted value.
#' @param na_action String: what a missing cell of `x` (`NA` or `NaN`) does.
#'   `"fail"` stops, `"omit"` drops the row, and `"estimate"` runs NIPALS over
#'   the cells present, in fitting and in prediction.
#' @return A model of class `briskpls`: a plain list that survives [saveRDS()].
#'   `fit$ncomp` is the count kept. Read the rest with [component_table()],
#'   [predict()][predict.briskpls], [coef()][coef.briskpls], [x_scores()],
#'   [assess()] and [plot()][plot.briskpls].
#' @references
#' Wold, S., Sjöström, M. and Eriksson, L. (2001). PLS-regression: a basic tool
#' of chemometrics. *Chemometrics and Intelligent Laboratory Systems* 58,
#' 109-130.
#'
#' de Jong, S. (1993). SIMPLS: an alternative approach to partial least squares
#' regression. *Chemometrics and Intelligent Laboratory Systems* 18, 251-263.
#' @examples
#' fit <- plsreg(fat ~ spectra, tecator, subset = 1:172)
#' fit
#' assess(fit, tecator[173:215, ])
#'
#' plsreg(linnerud[1:3], linnerud[4:6], select = "q2_residual")
#' @export
plsreg <- function(x, ...) UseMethod("plsreg")

#' @rdname plsreg
#' @export
plsreg.default <- function(
  x,
  y,
  ncomp = NULL,
  ...,
  max_ncomp = NULL,
  select = "min",
  q2_limit = 0.0975,
  cv = NULL,
  groups = NULL,
  subset = NULL,
  prep = NULL,
  center = TRUE,
  scale = TRUE,
  scale_y = scale,
  method = "auto",
  weights = NULL,
  na_action = "fail"
) {
  check_dots(...)
  spec <- new_spec("pls", check_choice(method, "method", pls_methods), environment())
  fit_model(x, as_response(y), spec, environment(), match.call())
}

#' @rdname plsreg
#' @export
plsreg.formula <- function(
  formula,
  data = NULL,
  ...,
  groups = NULL,
  subset = NULL,
  weights = NULL
) {
  fit_formula(
    plsreg.default,
    formula,
    data,
    row_arguments(groups, subset, weights),
    match.call(),
    ...
  )
}
