#' Smooth, differentiate, or remove a baseline
#'
#' Steps for `prep` that filter each spectrum along its axis.
#'
#' `prep_savgol()` fits a polynomial to each window of columns by least
#' squares, and takes its value or derivative. Every column is kept: the ends
#' come from the end windows' polynomials. Derivatives are per unit of the
#' axis, so they have the right sign on a falling one.
#'
#' On an uneven axis each polynomial is fitted at the columns' own positions,
#' so the filter stays exact on polynomials. Column names that are an even
#' grid but for their rounding count as that grid. No window crosses a gap, a
#' step over five times those beside it, such as [prep_range()] leaves.
#'
#' `prep_baseline()` subtracts the asymmetric least squares baseline \eqn{z},
#' which minimises \eqn{\sum w_j (x_j - z_j)^2 + \lambda \sum (\Delta^2 z_j)^2}.
#' The weights start at 1, and are then `asymmetry` above the baseline and
#' `1 - asymmetry` elsewhere. It takes the columns as evenly spaced.
#'
#' @param window Odd whole number, from 3 to the number of columns.
#' @param order Whole number below `window`, at most 10: the polynomial's degree.
#' @param deriv Whole number up to `order`: the derivative. 0 smooths.
#' @param lambda Number from 0 to 1e12: the larger, the stiffer the baseline.
#' @param asymmetry Number between 0 and 1: the weight of peaks.
#' @param iterations Whole number: the most fits. They stop once the weights do
#'   not change.
#' @inheritParams prep_snv
#' @inherit prep_snv return
#' @references
#' Savitzky, A. and Golay, M. J. E. (1964). *Analytical Chemistry* 36,
#' 1627-1639. Eilers, P. H. C. and Boelens, H. F. M. (2005). *Baseline
#' correction with asymmetric least squares smoothing*. Leiden University.
#' @examples
#' plot(prep_fit(prep_savgol(15, 2, deriv = 2), tecator$spectra))
#' plot(prep_fit(prep_baseline(1e4), tecator$spectra))
#' @export
prep_savgol <- function(window = 11, order = 2, deriv = 0, axis = NULL, ...) {
  check_dots(...)
  if (!is_number(window) || window %% 2 != 1 || window < 3 || window > 1e9) {
    stop_input(
      "`window` must be an odd whole number from 3 to the number of columns, not ",
      described(window),
      "."
    )
  }
  window <- as.integer(window)
  order <- check_count(order, "order", 0, min(10L, window - 1L))
  deriv <- check_count(deriv, "deriv", 0, order)
  label <- sprintf(
    "Savitzky-Golay %s (window %d, order %d)",
    filter_names[deriv + 1L],
    window,
    order
  )
  new_step("savgol", label, window = window, order = order, deriv = deriv, axis = axis)
}

#' @rdname prep_savgol
#' @export
prep_baseline <- function(lambda = 1e5, asymmetry = 0.01, iterations = 10, ...) {
  check_dots(...)
  new_step(
    "baseline",
    "asymmetric least squares baseline",
    lambda = check_number(lambda, "lambda", 0, 1.000001e12),
    asymmetry = check_number(asymmetry, "asymmetry", 0, 1),
    iterations = check_count(iterations, "iterations", 1, 1000)
  )
}

filter_names <- c("smoothing", paste("derivative", 1:10))

prepare_savgol <- function(step, axis) {
  ends <- c(axis_gaps(axis$values), length(axis$values))
  widths <- ends - c(0L, ends[-length(ends)])
  if (step$window > min(widths)) {
    stop_input(
      sprintf(
        "`window` is %d, but must be odd and from 3 to %d, the columns of the %s.",
        step$window,
        min(widths),
        if (length(ends) > 1L) "shortest stretch between gaps" else "spectra"
      )
    )
  }
  c(
    step,
    .Call(ffi_design_filter, axis, ends, step) %||%
      stop_input(
        "The axis repeats a value too often for `window`.",
        hint = "Widen it, or give `axis`."
      )
  )
}

apply_savgol <- function(step, x, origin) {
  .Call(ffi_filter_rows, x, step$starts, step$weights)
}

apply_baseline <- function(step, x, origin) {
  .Call(ffi_remove_baseline, x, step, new_progress("Removing baselines")) %||%
    stop_input("The baseline cannot be solved for.", hint = "Lower `lambda`, or raise `asymmetry`.")
}
