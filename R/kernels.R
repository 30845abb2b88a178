#' Kernels for kernel PLS
#'
#' For centred and scaled rows \eqn{a} and \eqn{b}:
#' * `kernel_rbf()`: \eqn{\exp(-|a - b|^2 / 2\sigma^2)}, or
#'   \eqn{\exp(-\gamma |a - b|^2)}.
#' * `kernel_poly()`: \eqn{(\gamma a'b + offset)^{degree}}.
#' * `kernel_linear()`: \eqn{a'b}, which gives the model of [plsreg()].
#'
#' Of several RBF widths, [plsreg_kernel()] keeps the one with the least
#' cross-validated error at its own count. With `ncomp`, no `cv` and the default
#' `widths` it only fits, with the median distance as \eqn{\sigma}.
#'
#' @param sigma `NULL`, or a vector of positive numbers: fixed widths.
#' @param gamma `NULL`, or positive numbers. For `kernel_rbf()` another way to
#'   give `sigma`. For `kernel_poly()` one number, by default one over the
#'   columns' total variance (at most 1).
#' @param widths Vector of positive numbers: without `sigma` or `gamma`, the
#'   widths to try, as multiples of the median distance between training rows
#'   (of 500 evenly spaced ones, if there are more).
#' @param degree Whole number from 1 to 10.
#' @param offset Number, not negative.
#' @param ... Must be empty.
#' @return A kernel, for [plsreg_kernel()].
#' @examples
#' kernel_rbf()
#' plsreg_kernel(octane ~ ., cornell, kernel_poly(2))
#' @export
kernel_rbf <- function(sigma = NULL, gamma = NULL, widths = c(0.5, 1, 2, 4, 8), ...) {
  check_dots(...)
  given <- c(sigma = !is.null(sigma), gamma = !is.null(gamma), widths = !missing(widths))
  if (sum(given) > 1L) {
    stop_input("Give only one of `sigma`, `gamma` and `widths`.")
  }
  name <- c(names(which(given)), "widths")[1L]
  values <- sigma %||% gamma %||% widths
  values <- vapply(
    if (length(values) > 0L) values else list(values),
    check_number,
    0,
    name,
    1e-100,
    1e100
  )
  kernel <- new_kernel(
    paste0(
      "RBF with ",
      name,
      " ",
      toString(signif(values, 4)),
      if (name == "widths") " times the median distance"
    ),
    if (name == "gamma") values else 0.5 / values^2
  )
  kernel$relative <- name == "widths"
  kernel$is_default <- !any(given)
  kernel
}

#' @rdname kernel_rbf
#' @export
kernel_poly <- function(degree = 2, offset = 1, gamma = NULL, ...) {
  check_dots(...)
  degree <- check_count(degree, "degree", 1, 10)
  if (check_number(offset, "offset") < 0) {
    stop_input("`offset` must not be negative.")
  }
  gamma <- if (is.null(gamma)) NA_real_ else check_number(gamma, "gamma", above = 0)
  new_kernel(paste("polynomial of degree", degree), gamma, degree, offset)
}

#' @rdname kernel_rbf
#' @export
kernel_linear <- function(...) {
  check_dots(...)
  new_kernel("linear", 1, 1L)
}

# Degree 0 stands for the RBF kernel.
new_kernel <- function(label, gammas, degree = 0L, offset = 0) {
  structure(
    list(
      label = label,
      gammas = unname(gammas),
      degree = degree,
      offset = offset,
      relative = FALSE
    ),
    class = "briskpls_kernel_function"
  )
}

#' @export
print.briskpls_kernel_function <- function(x, ...) {
  check_dots(...)
  writeLines(paste("Kernel:", x$label))
  invisible(x)
}
