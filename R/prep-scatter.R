#' Correct scatter, trends and dilution
#'
#' Steps for `prep` that adjust each spectrum \eqn{x} as a whole.
#'
#' * `prep_snv()`: the standard normal variate, \eqn{(x - \bar{x}) / s_x}.
#' * `prep_detrend()`: the residual from a least squares polynomial in the
#'   axis. For Barnes's method, put `prep_snv()` before it.
#' * `prep_msc()`: multiplicative scatter correction. It fits
#'   \eqn{x = a + b r + e} to the reference \eqn{r}, and gives \eqn{(x - a) / b}.
#' * `prep_emsc()`: the same, with a polynomial and any `interferents` in place
#'   of \eqn{a}.
#' * `prep_normalize()`: \eqn{x} over its size.
#' * `prep_pqn()`: probabilistic quotient normalisation, \eqn{x} over the median
#'   of \eqn{x / r}, where \eqn{r} holds the training columns' medians. Missing
#'   cells and zeros of \eqn{r} do not count. For Dieterle's full method, put
#'   `prep_normalize("sum")` before it.
#'
#' A row that would be divided by zero, such as a flat one, is an error.
#'
#' @param order Whole number from 0 to 10: the polynomial's degree.
#' @param reference `NULL` to learn the training rows' mean, or a numeric
#'   vector: a fixed spectrum, as it would reach this step.
#' @param interferents `NULL`, or a numeric vector or matrix with a row for
#'   each spectrum to remove.
#' @param method String: the size to divide by. `"length"` is Euclidean,
#'   `"sum"` adds the absolute values, and `"max"` takes the largest of them.
#' @param axis `NULL`, or a numeric vector with each column's wavelength,
#'   rising or falling; see [prep_fit()].
#' @param ... Must be empty.
#' @return A step, of class `briskpls_step`. Its element `learns` tells whether
#'   it learns from rows.
#' @references
#' Barnes, R. J., Dhanoa, M. S. and Lister, S. J. (1989). *Applied
#' Spectroscopy* 43, 772-777. Martens, H. and Stark, E. (1991). *Journal of
#' Pharmaceutical and Biomedical Analysis* 9, 625-635. Dieterle, F. and others
#' (2006). *Analytical Chemistry* 78, 4281-4290.
#' @examples
#' plot(prep_fit(prep_emsc(), tecator$spectra))
#' plsreg(fat ~ spectra, tecator, prep = list(prep_snv(), prep_detrend()))
#' @export
prep_snv <- function(...) {
  check_dots(...)
  new_step("snv", "SNV")
}

#' @rdname prep_snv
#' @export
prep_detrend <- function(order = 2, axis = NULL, ...) {
  check_dots(...)
  order <- check_count(order, "order", 0, 10)
  new_step("detrend", paste("detrending of order", order), order = order, axis = axis)
}

#' @rdname prep_snv
#' @export
prep_msc <- function(reference = NULL, ...) {
  check_dots(...)
  reference <- if (!is.null(reference)) spectra_argument(reference, "reference")
  new_step("scatter", "MSC", order = 0L, reference = reference, learns = is.null(reference))
}

#' @rdname prep_snv
#' @export
prep_emsc <- function(order = 2, reference = NULL, interferents = NULL, axis = NULL, ...) {
  check_dots(...)
  order <- check_count(order, "order", 0, 10)
  new_step(
    "scatter",
    paste("EMSC of order", order),
    order = order,
    reference = if (!is.null(reference)) spectra_argument(reference, "reference"),
    interferents = if (!is.null(interferents)) spectra_argument(interferents, "interferents"),
    learns = is.null(reference),
    axis = axis
  )
}

#' @rdname prep_snv
#' @export
prep_normalize <- function(method = "length", ...) {
  check_dots(...)
  check_choice(method, "method", c("length", "sum", "max"))
  new_step("normalize", paste("normalisation to unit", method), method = method)
}

#' @rdname prep_snv
#' @export
prep_pqn <- function(...) {
  check_dots(...)
  new_step("pqn", "PQN", learns = TRUE, gaps = "pass")
}

# Given spectra, one in each column.
spectra_argument <- function(spectra, name) {
  spectra <- if (is.null(dim(spectra))) cbind(spectra) else t(spectra)
  if (!is.numeric(spectra) || !all(is.finite(spectra))) {
    stop_input("`", name, "` must hold finite numbers only.")
  }
  unname(spectra) + 0
}


stop_few_columns <- function(step, needed, given) {
  stop_input(sprintf("%s needs at least %d columns, not %d.", step$label, needed, given))
}

# Powers of the axis, which must leave room for `others` vectors beside them.
trend_powers <- function(step, axis, others = 0L) {
  needed <- step$order + others + 2L
  powers <- .Call(ffi_axis_powers, axis$values, step$order, needed)
  if (is.null(powers)) stop_few_columns(step, needed, length(unique(axis$values))) else powers
}

prepare_trend <- function(step, axis) {
  step$basis <- orthonormalize(trend_powers(step, axis))$basis
  step
}

stop_zero_divisor <- function(row, step, origin, fault) {
  stop_input(
    sprintf("Row %d %s, so %s would divide by zero.", origin$rows[row] %||% row, fault, step$label),
    hint = "Leave that row out."
  )
}

divide_rows <- function(x, divisors, step, origin, fault) {
  if (any(divisors == 0, na.rm = TRUE)) {
    stop_zero_divisor(which.max(divisors == 0), step, origin, fault)
  }
  .Call(ffi_scale_rows, x, 1 / divisors)
}

apply_snv <- function(step, x, origin) {
  if (dim(x)[2L] < 2L) {
    stop_few_columns(step, 2L, 1L)
  }
  result <- .Call(ffi_standardize_rows, x)
  if (is.integer(result)) stop_zero_divisor(result, step, origin, "is flat") else result
}

apply_correction <- function(step, x, origin) {
  result <- .Call(ffi_correct_rows, x, step)
  if (is.integer(result)) stop_zero_divisor(result, step, origin, "is flat") else result
}

check_spectrum_length <- function(given, name, axis) {
  if (given != length(axis$values)) {
    stop_input(sprintf(
      "`%s` has %d values, but the spectra have %d.",
      name,
      given,
      length(axis$values)
    ))
  }
}

prepare_scatter <- function(step, axis) {
  if (!step$learns) {
    check_spectrum_length(length(step$reference), "reference", axis)
  }
  step$trend <- if (is.null(step$interferents)) {
    trend_powers(step, axis)
  } else {
    check_spectrum_length(nrow(step$interferents), "interferents", axis)
    cbind(trend_powers(step, axis, ncol(step$interferents)), step$interferents)
  }
  if (step$learns) step else with_reference(step, c(step$reference))
}

with_reference <- function(step, reference) {
  added <- .Call(ffi_add_reference, step$trend, reference)
  if (is.null(added)) {
    stop_input(
      step$label,
      " cannot tell the reference spectrum from the trend and interferents that it removes.",
      hint = "Do not centre the columns first; or give `reference`."
    )
  }
  step[names(added)] <- added
  step
}

learn_scatter <- function(step, x, weights) {
  with_reference(step, summarize_columns(x, weights, "mean"))
}

apply_normalize <- function(step, x, origin) {
  sizes <- .Call(ffi_measure_rows, x, NULL, NULL, NULL, step$method)
  is_empty <- which(sizes == 0)
  sizes[is_empty] <- rowSums(x[is_empty, , drop = FALSE])
  divide_rows(x, sizes, step, origin, "is all zeros")
}

learn_pqn <- function(step, x, weights) {
  step$reference <- summarize_columns(x, weights, "median")
  if (!any(step$reference != 0, na.rm = TRUE)) {
    stop_input("PQN has no reference, since the median of every column is zero.")
  }
  step
}

apply_pqn <- function(step, x, origin) {
  quotients <- .Call(ffi_median_quotients, x, step$reference)
  divide_rows(x, pmax(quotients, 0), step, origin, "is mostly zero or less")
}
