#' Preprocess spectra
#'
#' Give steps to a fitter as `prep`, and they become part of the model: steps
#' that learn from rows are learnt again in each fold, and [predict()] replays
#' them on raw spectra. These functions run the same steps alone.
#'
#' @section Steps:
#' | Step | Learns from rows | A missing cell |
#' |---|---|---|
#' | [prep_snv()], [prep_detrend()], [prep_normalize()] | no | is refused |
#' | [prep_msc()], [prep_emsc()] | the mean spectrum | is refused |
#' | [prep_savgol()], [prep_baseline()] | no | is refused |
#' | [prep_pqn()] | the median spectrum | stays missing |
#' | [prep_log()], [prep_range()] | no | stays missing |
#' | [prep_boxcox()] | each column's power | stays missing |
#' | [prep_impute()] | each column's fill | is filled |
#'
#' Steps before the first one that learns run once, so put them first where
#' the order is free. What is learnt honours the fitter's `weights`. A new row
#' with a cell that a step refuses gives `NA`.
#'
#' @section The axis:
#' Wavelengths come from a step's `axis`, or else from column names such as
#' `1100`, `X1100` or `900 nm`, or else are the columns' numbers. An axis given
#' to one step serves all the others, and the plots.
#'
#' @section Other predictors:
#' Steps work on the spectra and let other predictors by. The spectra are the
#' matrix column if there is one, as in `y ~ spectra + temperature`; otherwise
#' the columns named by wavelength, if there are at least ten and they are four
#' fifths of all; otherwise every numeric column. `print()` says so when
#' columns are let by.
#'
#' @param steps A step, or a list of steps.
#' @param x For `prep_fit()` and `prep_apply()`, a numeric matrix or data
#'   frame with a row for each spectrum, or one spectrum as a vector. For
#'   `plot()`, the result of `prep_fit()`.
#' @param object The result of `prep_fit()`.
#' @param newdata A matrix or data frame of raw spectra, or one as a vector.
#'   `plot()` shows up to 30, by default of those that `prep_fit()` saw.
#' @param ... Must be empty.
#' @return `prep_fit()` returns the learnt steps, of class `briskpls_prep`.
#'   `predict()` and `prep_apply()` return a matrix. `plot()` draws spectra
#'   before and after, and returns them invisibly.
#' @seealso [compare_models()] to choose between chains.
#' @examples
#' steps <- list(prep_savgol(15, 2, deriv = 1), prep_msc())
#' learnt <- prep_fit(steps, tecator$spectra[1:172, ])
#' learnt
#' plot(learnt)
#' predict(learnt, tecator$spectra[173:174, ])[, 1:4]
#'
#' plsreg(fat ~ spectra, tecator, prep = steps)
#' @export
prep_fit <- function(steps, x, ...) {
  check_dots(...)
  result <- learn_alone(steps, x)
  learnt <- list(
    format = model_format,
    chain = result$chain,
    blueprint = result$raw$blueprint,
    n = nrow(result$x),
    examples = example_rows(result$raw$x)
  )
  structure(learnt, class = "briskpls_prep")
}

#' @rdname prep_fit
#' @export
prep_apply <- function(steps, x, ...) {
  check_dots(...)
  treated <- if (inherits(steps, "briskpls_step") && is.double(x)) apply_plainly(unclass(steps), x)
  if (!is.null(treated)) {
    return(treated)
  }
  result <- learn_alone(steps, x)
  labelled_spectra(result$x, given_row_names(x), chain_names(result$chain, result$raw$blueprint))
}

# One step on a finite matrix of spectra alone needs no chain, which would take longer to make than
# a small x takes to treat. NULL in any other case.
apply_plainly <- function(step, x) {
  size <- dim(x)
  if (length(size) != 2L || length(x) == 0L || step$gaps != "refuse" || !is.null(step$axis)) {
    return(NULL)
  }
  labels <- dimnames(x)
  spectra <- find_spectra(list(names = labels[[2L]], width = size[2L]))
  if (length(spectra$columns) < size[2L] || !.Call(ffi_all_finite, x)) {
    return(NULL)
  }
  methods <- step_methods[[step$kind]]
  if (!is.null(methods$prepare)) {
    step <- methods$prepare(step, spectra$axis %||% list(values = as.double(spectra$columns)))
  }
  x <- methods$apply(if (step$learns) methods$learn(step, x, NULL) else step, x, NULL)
  dimnames(x) <- if (length(labels[[1L]]) + length(labels[[2L]]) > 0L) `names<-`(labels, NULL)
  x
}

# The treated `x`, the learnt `chain`, and the `raw` x with its blueprint.
learn_alone <- function(steps, x) {
  steps <- as_steps(steps, "steps")
  raw <- encode_training(as_predictors(if (is.atomic(x) && is.null(dim(x))) rbind(x) else x), NULL)
  if (length(raw$x) == 0L) {
    stop_input("`x` has no rows or no columns.")
  }
  chain <- new_chain(steps, raw$blueprint)
  check_chain_gaps(chain, raw$x, NULL, TRUE)
  result <- run_steps(chain, raw$x, seq_along(steps), learn = TRUE)
  list(x = result$x, chain = result$chain, raw = raw)
}

example_rows <- function(x) x[unique(round(seq(1, nrow(x), length.out = 30L))), , drop = FALSE]

labelled_spectra <- function(x, row_names, column_names) {
  is_labelled <- length(row_names) + length(column_names) > 0L
  if (is_labelled || length(attributes(x)) > 1L) {
    attributes(x) <- list(dim = dim(x), dimnames = if (is_labelled) list(row_names, column_names))
  }
  x
}

#' @rdname prep_fit
#' @export
predict.briskpls_prep <- function(object, newdata, ...) {
  check_dots(...)
  if (missing(newdata)) {
    stop_input("`newdata` is missing.", hint = "`prep_apply()` learns and applies in one call.")
  }
  labelled_spectra(
    replay_chain(object$chain, encode_new(object$blueprint, newdata)),
    given_row_names(newdata),
    chain_names(object$chain, object$blueprint)
  )
}

step_labels <- function(steps) vapply(steps, `[[`, "", "label")

describe_step <- function(step) {
  paste0(step$label, if (step$learns) " (learns from rows)" else " (each row alone)")
}

# Which columns the steps work on, where that is not all of them.
describe_bypass <- function(chain) {
  if (length(chain$rest) > 0L) {
    paste0("not applied to ", listed(quoted(chain$raw_names[chain$rest])))
  }
}

#' @export
print.briskpls_step <- function(x, ...) {
  check_dots(...)
  writeLines(paste("Preprocessing step:", describe_step(x)))
  invisible(x)
}

#' @export
print.briskpls_prep <- function(x, ...) {
  check_dots(...)
  steps <- x$chain$steps
  heading <- sprintf(
    "Preprocessing of %s into %s, learnt from %s",
    counted(x$blueprint$width, "column"),
    with_commas(length(x$chain$kept)),
    counted(x$n, "row")
  )
  writeLines(c(
    paste(c(heading, describe_bypass(x$chain)), collapse = "; "),
    sprintf("%2d. %s", seq_along(steps), vapply(steps, describe_step, ""))
  ))
  invisible(x)
}

#' @rdname prep_fit
#' @export
plot.briskpls_prep <- function(x, newdata = NULL, ...) {
  check_dots(...)
  raw <- if (is.null(newdata)) x$examples else example_rows(encode_new(x$blueprint, newdata))
  invisible(draw_panels(list(
    before = function() spectra_panel(raw, new_chain(NULL, x$blueprint), "Raw", x$chain),
    after = function() spectra_panel(replay_chain(x$chain, raw), x$chain, "Preprocessed")
  )))
}

# Draws the rows of x, which came out of `chain`, along the axis of `axis_chain`.
spectra_panel <- function(x, chain, title, axis_chain = chain) {
  columns <- setdiff(chain$kept, chain$rest)
  x <- x[, chain$kept %in% columns, drop = FALSE]
  given <- Find(function(step) length(step$axis) == length(columns), axis_chain$steps)
  axis <- if (is.null(given)) chain$axis else given_axis(given, columns, columns)
  position <- axis$values %||% columns
  open_panel(
    position,
    x,
    title,
    if (is.null(axis)) "Column" else axis_title(axis),
    "Value",
    reverse = position[1L] > position[length(position)]
  )
  colours <- grDevices::hcl.colors(nrow(x) + 3L, "viridis")
  for (i in seq_len(nrow(x))) {
    graphics::lines(line_points(position, x[i, ]), col = colours[i])
  }
  data.frame(spectrum = c(row(x)), position = position[c(col(x))], value = c(x))
}

panel_spectra <- function(fit, view, k) {
  data <- training_rows(fit, "This plot")
  chain <- fit$prep %||% new_chain(NULL, fit$blueprint)
  x <- replay_chain(chain, example_rows(data$raw %||% data$x))
  spectra_panel(x, chain, if (is.null(fit$prep)) "Spectra" else "Preprocessed spectra")
}
