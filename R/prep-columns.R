#' Transform, fill or select columns
#'
#' Steps for `prep` that treat each column on its own.
#'
#' * `prep_log()`: \eqn{\log(x + offset)}, or with `absorbance = TRUE`
#'   \eqn{\log_{10}(1 / (x + offset))}.
#' * `prep_boxcox()`: \eqn{g + g((x / g)^\lambda - 1) / \lambda} of `x + offset`,
#'   where \eqn{g} is the column's geometric mean and \eqn{\lambda} its power of
#'   greatest likelihood from -2 to 2. This differs from
#'   \eqn{(x^\lambda - 1) / \lambda} by a shift and a scale; it keeps the
#'   column's unit, and loses no digits on large values.
#' * `prep_impute()` fills missing cells, so `na_action` need not be set. A
#'   column with no value in the training rows gets the median of the other
#'   columns' fills.
#' * `prep_range()` keeps the columns whose place on the axis is in `keep` and
#'   not in `drop`. Dropped columns may hold anything.
#'
#' A value of zero or less, after `offset`, is an error for the first two.
#'
#' @param offset Number, added first.
#' @param base Number above 1: the logarithm's base.
#' @param absorbance Flag: turn reflectance or transmittance into absorbance?
#'   `base` is then 10.
#' @param method String: `"median"`, or `"half_min"` for half the column's
#'   least value, the usual stand-in for a value below the detection limit.
#' @param keep,drop `NULL`, two numbers that bound a range of the axis (both
#'   included), or a list of such pairs.
#' @inheritParams prep_snv
#' @inherit prep_snv return
#' @references Box, G. E. P. and Cox, D. R. (1964). *Journal of the Royal
#'   Statistical Society B* 26, 211-252.
#' @examples
#' x <- cbind(a = c(1, 4, NA, 16), b = c(2, NA, 5, 9))
#' prep_apply(list(prep_impute("half_min"), prep_log(base = 2)), x)
#' prep_apply(prep_boxcox(), x)
#'
#' plot(prep_fit(prep_range(c(870, 1030), drop = c(950, 990)), tecator$spectra))
#' @export
prep_log <- function(offset = 0, base = exp(1), absorbance = FALSE, ...) {
  check_dots(...)
  offset <- check_number(offset, "offset")
  base <- check_number(base, "base", above = 1)
  label <- if (check_flag(absorbance, "absorbance")) "absorbance" else "log"
  new_step(
    "log",
    paste0(label, if (offset != 0) paste0(" (offset ", format(offset), ")")),
    offset = offset,
    factor = if (absorbance) -1 / log(10) else 1 / log(base),
    gaps = "pass"
  )
}

#' @rdname prep_log
#' @export
prep_boxcox <- function(offset = 0, ...) {
  check_dots(...)
  new_step(
    "boxcox",
    "Box-Cox",
    offset = check_number(offset, "offset"),
    learns = TRUE,
    gaps = "pass"
  )
}

#' @rdname prep_log
#' @export
prep_impute <- function(method = "median", ...) {
  check_dots(...)
  fills <- c(median = "the median", half_min = "half the minimum")
  label <- paste("imputation by", fills[[check_choice(method, "method", names(fills))]])
  new_step("impute", label, method = method, learns = TRUE, gaps = "fill")
}

#' @rdname prep_log
#' @export
prep_range <- function(keep = NULL, drop = NULL, axis = NULL, ...) {
  check_dots(...)
  ranges <- list(keeping = check_ranges(keep, "keep"), dropping = check_ranges(drop, "drop"))
  words <- vapply(ranges, function(pairs) toString(vapply(pairs, paste, "", collapse = " to ")), "")
  if (!any(nzchar(words))) {
    stop_input("`prep_range()` needs `keep` or `drop`.")
  }
  label <- paste(paste(names(words), words)[nzchar(words)], collapse = " and ")
  new_step(
    "range",
    label,
    keep = ranges$keeping,
    drop = ranges$dropping,
    gaps = "pass",
    axis = axis
  )
}

check_ranges <- function(ranges, name) {
  lapply(if (is.list(ranges) || is.null(ranges)) ranges else list(ranges), function(pair) {
    if (!is.numeric(pair) || length(pair) != 2L || anyNA(pair)) {
      stop_input(
        "`",
        name,
        "` must be two numbers, such as `c(1100, 2400)`, or a list of such pairs, not ",
        described(pair),
        "."
      )
    }
    range(pair)
  })
}

prepare_range <- function(step, axis) {
  within <- function(pairs) {
    Reduce(
      `|`,
      lapply(pairs, function(ends) axis$values >= ends[1L] & axis$values <= ends[2L]),
      FALSE
    )
  }
  step$selected <- which((length(step$keep) == 0L | within(step$keep)) & !within(step$drop))
  idle <- Filter(function(ends) !any(within(list(ends))), c(step$keep, step$drop))
  if (length(step$selected) == 0L || (length(idle) > 0L && is.null(axis$unit))) {
    stop_input(
      sprintf(
        "`prep_range()` %s: the axis runs from %s to %s.",
        if (length(idle) > 0L) "has a range with no column in it" else "leaves no column",
        format(min(axis$values)),
        format(max(axis$values))
      ),
      hint = if (is.null(axis$unit)) "The column names are no wavelengths; give `axis`."
    )
  }
  step
}

apply_range <- function(step, x, origin) x[, step$selected, drop = FALSE]

prepare_log <- function(step, axis) {
  zeros <- numeric(length(axis$values))
  step$transform <- list(
    powers = zeros,
    log_means = zeros,
    scales = zeros + step$factor,
    levels = zeros
  )
  step
}

learn_boxcox <- function(step, x, weights) {
  log_means <- summarize_columns(x, weights, "log_mean", step$offset)
  step$transform <- list(
    powers = summarize_columns(x, weights, "power", step$offset),
    log_means = log_means,
    scales = exp(log_means),
    levels = exp(log_means)
  )
  step
}

apply_power <- function(step, x, origin) {
  result <- .Call(ffi_transform_cells, x, step$offset, step$transform)
  if (!all_finite(result) && any(x + step$offset <= 0, na.rm = TRUE)) {
    stop_input(
      sprintf(
        "The step \"%s\" needs positive values, but meets zero or less in %s.",
        step$label,
        cell_label(!is.na(x) & x + step$offset <= 0, origin$names, origin$rows)
      ),
      hint = sprintf(
        "Give an `offset` above %s, or drop that range.",
        format(-min(x, na.rm = TRUE))
      )
    )
  }
  result
}

learn_impute <- function(step, x, weights) {
  by_median <- step$method == "median"
  fills <- if (by_median) {
    summarize_columns(x, weights, "median")
  } else {
    summarize_columns(x, weights, "minimum") / 2
  }
  step$fills <- replace(fills, is.na(fills), stats::median(fills, na.rm = TRUE))
  step
}

apply_impute <- function(step, x, origin) {
  negative <- if (step$method == "half_min") which(step$fills < 0)
  if (anyNA(x[, negative])) {
    stop_input(
      "Half the minimum is no stand-in for a small value where there are negative ones, as in ",
      column_label(origin$names, negative[colSums(is.na(x[, negative, drop = FALSE])) > 0][1L]),
      ".",
      hint = "Impute before taking logarithms, or use the median."
    )
  }
  .Call(ffi_fill_cells, x, step$fills)
}
