#' Cross-validation schemes
#'
#' Give one of these as `cv` to a fitter. Every scheme keeps the fitter's
#' `groups` whole, and with fewer rows (or groups) than folds it leaves out one
#' at a time.
#'
#' * `cv_loo()` leaves out one row, or group, at a time.
#' * `cv_kfold()` shuffles the rows into `k` folds, following [set.seed()].
#' * `cv_blocks()` cuts the rows, in their order, into `k` blocks. The first
#'   blocks take the spare rows.
#' * `cv_venetian()` puts every `k`-th row in the same fold.
#' * `cv_forward()` cuts `k` blocks and predicts each from those before it, for
#'   rows in time order. The first block is never predicted, so every error
#'   and sum of squares behind Q2 is taken over the other blocks.
#'
#' @param k Whole number, at least 2: the number of folds.
#' @param repeats Whole number: how many shuffles to average. PRESS is their
#'   mean, and [component_table()] adds its standard deviation.
#' @param strata `NULL`, or a vector with a value for each row, to spread
#'   evenly over the folds: categories, or numbers such as the response.
#' @param ... Must be empty.
#' @return An object of class `briskpls_cv`.
#' @seealso [plsreg()] for the default folds.
#' @examples
#' set.seed(1)
#' plsreg(fat ~ spectra, tecator, cv = cv_kfold(5, repeats = 3, strata = tecator$fat))
#' cv_forward(4)
#' @name cv
NULL

#' @rdname cv
#' @export
cv_loo <- function(...) {
  check_dots(...)
  new_scheme("loo", .Machine$integer.max)
}

#' @rdname cv
#' @export
cv_kfold <- function(k = 10, repeats = 1, strata = NULL, ...) {
  check_dots(...)
  if (!is.null(strata) && !(is.atomic(strata) && NCOL(strata) == 1L)) {
    stop_input("`strata` must be a vector with a value for each row, not ", described(strata), ".")
  }
  new_scheme("kfold", k, check_count(repeats, "repeats", 1, 10000), strata)
}

#' @rdname cv
#' @export
cv_blocks <- function(k = 10, ...) {
  check_dots(...)
  new_scheme("blocks", k)
}

#' @rdname cv
#' @export
cv_venetian <- function(k = 10, ...) {
  check_dots(...)
  new_scheme("venetian", k)
}

#' @rdname cv
#' @export
cv_forward <- function(k = 5, ...) {
  check_dots(...)
  new_scheme("forward", k)
}

new_scheme <- function(kind, k, repeats = 1L, strata = NULL, labels = NULL) {
  scheme <- list(
    kind = kind,
    k = check_count(k, "k", 2),
    repeats = repeats,
    strata = strata,
    labels = labels
  )
  class(scheme) <- "briskpls_cv"
  scheme
}

as_scheme <- function(cv, name = "cv") {
  if (is.null(cv) || inherits(cv, "briskpls_cv")) {
    cv
  } else if (is.numeric(cv) && length(cv) == 1L) {
    new_scheme("kfold", check_count(cv, name, 2))
  } else if (is.atomic(cv) && length(cv) > 1L && NCOL(cv) == 1L) {
    new_scheme("labels", 2L, labels = cv)
  } else {
    stop_input(
      "`",
      name,
      "` must be a scheme such as `cv_loo()`, a number of folds, or a fold label for ",
      "each row, not ",
      described(cv),
      ".",
      hint = "To fit without validation, give `ncomp` and no `cv`."
    )
  }
}

scheme_label <- function(scheme, unit = "one") {
  label <- switch(
    scheme$kind,
    loo = paste0("leave-", unit, "-out"),
    kfold = ,
    fixed = paste(scheme$k, "shuffled folds"),
    blocks = paste(scheme$k, "consecutive blocks"),
    venetian = paste(scheme$k, "venetian-blind folds"),
    forward = paste(scheme$k, "blocks, each predicted from the earlier ones"),
    labels = paste(scheme$k, "given folds")
  )
  if (scheme$repeats > 1L) paste0(label, ", repeated ", scheme$repeats, " times") else label
}

#' @export
print.briskpls_cv <- function(x, ...) {
  check_dots(...)
  cat("Cross-validation: ", scheme_label(x), if (!is.null(x$strata)) ", stratified", "\n", sep = "")
  invisible(x)
}
