#' Principal component regression
#'
#' Regresses y on the leading principal components of x, as a baseline for
#' PLS. With as many components as x has rank, it is least squares. Validation,
#' the choice of the count and all methods are those of [plsreg()].
#'
#' The components come from Lanczos's method on the same routes as PLS, with
#' all folds in step. Where a component is too small for that to be accurate,
#' the fold takes a singular value decomposition.
#'
#' @inheritParams plsreg
#' @param na_action String: `"fail"` or `"omit"`, for a missing cell of `x`.
#' @inherit plsreg return
#' @references Massy, W. F. (1965). *Journal of the American Statistical
#'   Association* 60, 234-256.
#' @examples
#' compare_models(
#'   least_squares = pcreg(fat ~ spectra, tecator, ncomp = 100),
#'   pcr = pcreg(fat ~ spectra, tecator),
#'   pls = plsreg(fat ~ spectra, tecator)
#' )
#' @export
pcreg <- function(x, ...) UseMethod("pcreg")

#' @rdname pcreg
#' @export
pcreg.default <- function(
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
  weights = NULL,
  na_action = "fail"
) {
  check_dots(...)
  fit_model(x, as_response(y), new_spec("pcr", "pcr", environment()), environment(), match.call())
}

#' @rdname pcreg
#' @export
pcreg.formula <- function(formula, data = NULL, ..., groups = NULL, subset = NULL, weights = NULL) {
  fit_formula(
    pcreg.default,
    formula,
    data,
    row_arguments(groups, subset, weights),
    match.call(),
    ...
  )
}
