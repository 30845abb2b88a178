#' @section Options:
#' * `briskpls.threads`: the number of threads. The default is OpenMP's, which
#'   is usually every core. A forked child always uses one, and `R CMD check`
#'   at most two. Thread counts agree to rounding.
#' * `briskpls.progress`: `FALSE` hides the progress bar of long calls.
#' * `briskpls.memory_gb`: the largest single result or kernel matrix, in
#'   gigabytes (default 8). A larger request is refused before any work.
#'
#' @section Errors:
#' Every error about input is a condition of class `briskpls_error`, and every
#' message one of class `briskpls_message`.
#' @useDynLib briskpls, .registration = TRUE
#' @importFrom rlang duplicate enquo
#' @importFrom stats anova coef confint fitted formula model.frame nobs
#' @importFrom stats predict residuals update vcov
#' @seealso `vignette("briskpls")` to get started.
#' @keywords internal
"_PACKAGE"
