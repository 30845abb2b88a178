#' Summarise, merge and fit: PLS without holding the rows
#'
#' The three steps of [plsreg_chunked()], for your own workflow: to add next
#' month's rows without reading the old ones, or to summarise inside Spark. A
#' summary is a plain list of each fold's count, means and centred
#' cross-products, and survives [saveRDS()]. It takes \eqn{8 (p + q)^2} bytes
#' for each fold.
#'
#' `merge_summaries()` matches columns by name and folds by label, and merges
#' in the order given, by Chan, Golub and LeVeque's stable update.
#'
#' @section What a summary cannot give:
#' Fitted values, training scores, intervals, diagnostics, resampling tests and
#' `select = "one_se"` need the rows, and say so. Cross-products hold half the
#' digits of the rows, so extraction stops at a component whose size is below
#' about a millionth of the columns'.
#'
#' @inheritParams plsreg
#' @param fold One fold label for the whole chunk, or a vector with one for
#'   each row.
#' @param prep `NULL`, or steps that do not learn from rows; see [prep_fit()].
#' @param na_action String: `"fail"` or `"omit"`, for a missing cell of `x`.
#' @param like `NULL`, or an earlier summary, such as `fit$summary`, whose
#'   columns, factor levels and `prep` this chunk takes.
#' @param summary A summary. Each of its folds is held out in turn; with a
#'   single fold, `ncomp` is needed.
#' @param ncomp `NULL` or a whole number: the components to keep.
#' @param method String: `"auto"` or `"simpls"`.
#' @param ... For `merge_summaries()`, summaries, or one list of them.
#'   Otherwise it must be empty.
#' @return A summary, of class `briskpls_moments`. `plsreg_summary()` returns a
#'   model as from [plsreg()], which keeps the summary as `fit$summary`.
#' @references Chan, T. F., Golub, G. H. and LeVeque, R. J. (1983). Algorithms
#'   for computing the sample variance. *The American Statistician* 37, 242-247.
#' @examples
#' old <- summarize_chunk(tecator$spectra[1:150, ], tecator$fat[1:150], rep(1:5, each = 30))
#' fit <- plsreg_summary(old)
#'
#' new <- summarize_chunk(tecator$spectra[-(1:150), ], tecator$fat[-(1:150)], 6, like = old)
#' plsreg_summary(merge_summaries(fit$summary, new))
#' @export
summarize_chunk <- function(
  x,
  y,
  fold = 1,
  prep = NULL,
  weights = NULL,
  na_action = "fail",
  like = NULL,
  ...
) {
  check_dots(...)
  check_choice(na_action, "na_action", c("fail", "omit"))
  if (!is.null(like) && !is.null(prep)) {
    stop_input("Give `prep` or `like`, not both: `like` brings its own steps.")
  }
  steps <- row_wise_steps(prep)
  if (NROW(x) == 0L && NROW(y) == 0L) {
    return(new_moments(like))
  }
  chunk <- if (is.null(check_moments(like %||% new_moments(), "like")$blueprint)) {
    first_chunk(x, y, steps)
  } else {
    matched_chunk(x, y, like)
  }
  chunk$fold <- if (length(fold) == 1L) rep(fold, nrow(chunk$y)) else fold
  chunk$weights <- weights
  for (name in intersect(c("y", "fold", "weights"), names(chunk))) {
    check_by_row(chunk[[name]], name, nrow(chunk$x))
  }
  check_complete(chunk$fold, "fold", NULL)
  chunk$weights <- if (!is.null(weights)) check_weights(weights, NULL)
  reduce_chunk(chunk, na_action)
}

row_wise_steps <- function(prep) {
  steps <- as_steps(prep)
  learning <- Find(function(step) step$learns, steps)
  if (!is.null(learning)) {
    stop_input(
      "The step \"",
      learning$label,
      "\" learns from rows, which one pass cannot do without a leak.",
      hint = "Use steps that treat each row alone; `prep_msc(reference)` is one."
    )
  }
  steps
}

new_moments <- function(like = NULL, folds = list(), dropped = 0) {
  structure(
    list(
      format = model_format,
      blueprint = like$blueprint,
      prep = like$prep,
      responses = like$responses,
      folds = folds,
      dropped = dropped
    ),
    class = "briskpls_moments"
  )
}

check_moments <- function(value, name) {
  if (!inherits(value, "briskpls_moments")) {
    stop_input(
      "`",
      name,
      "` must be a summary from `summarize_chunk()`, not ",
      described(value),
      "."
    )
  }
  value
}

first_chunk <- function(x, y, steps) {
  predictors <- as_predictors(x)
  predictors$keeps_levels <- TRUE
  chunk <- encode_training(predictors, NULL)
  chunk$y <- as_response(y)
  chunk$blueprint$response_units <- response_units(y)
  chunk$responses <- colnames(chunk$y)
  chunk$prep <- if (!is.null(steps)) new_chain(steps, chunk$blueprint)
  chunk
}

check_no_extra <- function(given, known, width, argument) {
  if (width > length(known) && length(known) > 0L && !is.null(given)) {
    stop_input(
      "`",
      argument,
      "` has ",
      listed(quoted(setdiff(given, known))),
      ", which earlier chunks lack."
    )
  }
}

matched_chunk <- function(x, y, like) {
  blueprint <- like$blueprint
  known <- if (is.data.frame(x)) blueprint$variables %||% blueprint$names else blueprint$names
  check_no_extra(colnames(x), known, NCOL(x), "x")
  x <- encode_new(blueprint, x, "x")
  check_no_extra(colnames(y), like$responses, NCOL(y), "y")
  c(
    like[c("blueprint", "prep", "responses")],
    list(x = x, y = match_responses(y, like, nrow(x)))
  )
}

fold_moments <- function(chunk) {
  labels <- unique(chunk$fold)
  width <- length(chunk$prep$kept %||% seq_len(ncol(chunk$x))) + ncol(chunk$y)
  check_memory(
    as.double(width)^2 * length(labels),
    "The cross-products",
    "Use fewer columns or folds, or `plsreg()`."
  )
  x <- run_steps(chunk$prep, chunk$x, steps_left(chunk$prep), chunk[["rows"]])$x
  splits <- splits_from_folds(cbind(match(chunk$fold, labels)), length(labels), FALSE)
  folds <- .Call(ffi_moments, x, chunk$y, chunk$weights, splits)
  stats::setNames(Map(c, folds, n = as.double(splits$test_sizes)), labels)
}

has_finite_moments <- function(folds) {
  all(is.finite(vapply(folds, function(fold) sum(diag(fold$squares)), 0)))
}

# Complete data are read once: a bad cell shows in the moments, and only then is it looked for.
reduce_chunk <- function(chunk, na_action) {
  if (is.null(chunk$prep) && all(chunk$weights > 0)) {
    folds <- fold_moments(chunk)
    if (has_finite_moments(folds)) {
      return(new_moments(chunk, folds))
    }
  }
  check_not_infinite(chunk$y, "y")
  drop <- rowSums(is.na(chunk$y)) > 0
  if (!all_finite(chunk$x)) {
    rows <- which(!drop)
    chain <- chunk$prep %||% model_chain(NULL, chunk$blueprint)
    drop[rows] <- incomplete_rows(take_rows(chunk$x, rows), chain, rows, na_action)
  }
  rows <- which(!drop & row_weights(chunk) > 0)
  if (length(rows) < length(drop)) {
    chunk[c("x", "y", "fold", "weights")] <- lapply(
      list(chunk$x, chunk$y, chunk$fold, chunk$weights),
      take_rows,
      rows
    )
    chunk$rows <- rows
  }
  folds <- if (length(rows) > 0L) fold_moments(chunk) else list()
  check_status(if (has_finite_moments(folds)) 0L else 1L)
  new_moments(chunk, folds, sum(drop))
}

merge_folds <- function(first, second) {
  if (is.null(first)) {
    return(second)
  }
  weight <- first$weight + second$weight
  gap <- second$means - first$means
  list(
    weight = weight,
    means = first$means + gap * (second$weight / weight),
    squares = first$squares +
      second$squares +
      tcrossprod(gap * sqrt(first$weight * (second$weight / weight))),
    n = first$n + second$n
  )
}

# The summary's folds, with their columns in the order of `like`.
aligned_folds <- function(summary, like) {
  if (
    identical(
      summary[c("blueprint", "prep", "responses")],
      like[c("blueprint", "prep", "responses")]
    )
  ) {
    return(summary$folds)
  }
  check_same_units(summary$blueprint, like$blueprint)
  codings <- function(one) {
    unlist(lapply(one$blueprint$shapes, function(shape) rownames(shape$coding)))
  }
  if (
    !identical(chain_settings(summary$prep), chain_settings(like$prep)) ||
      !setequal(codings(summary), codings(like))
  ) {
    stop_input(
      "The summaries differ in `prep`, factor levels or, under `prep`, column order.",
      hint = "Make later ones with `like`."
    )
  }
  place <- function(wanted, given, widths) {
    check_width(widths[2L], widths[1L], "The later summary")
    if (is.null(wanted) || is.null(given) || widths[1L] == 1L) {
      seq_len(widths[1L])
    } else {
      match_names(wanted, given, "The later summary")
    }
  }
  in_x <- place(
    like$blueprint$names,
    summary$blueprint$names,
    c(like$blueprint$width, summary$blueprint$width)
  )
  in_x <- if (is.null(like$prep)) in_x else seq_along(like$prep$kept)
  order <- c(
    in_x,
    length(in_x) +
      place(like$responses, summary$responses, lengths(list(like$responses, summary$responses)))
  )
  lapply(summary$folds, function(fold) {
    replace(fold, c("means", "squares"), list(fold$means[order], fold$squares[order, order]))
  })
}

merge_two <- function(total, summary) {
  dropped <- total$dropped + check_moments(summary, "...")$dropped
  if (is.null(total$blueprint)) {
    total <- summary
  } else if (!is.null(summary$blueprint)) {
    folds <- aligned_folds(summary, total)
    labels <- union(names(total$folds), names(folds))
    places <- match(names(folds), labels)
    merged <- c(total$folds, vector("list", length(labels) - length(total$folds)))
    merged[places] <- Map(merge_folds, merged[places], folds)
    total$folds <- stats::setNames(merged, labels)
  }
  total$dropped <- dropped
  total
}

#' @rdname summarize_chunk
#' @export
merge_summaries <- function(...) {
  summaries <- list(...)
  if (is_one_list(summaries)) {
    summaries <- summaries[[1L]]
  }
  Reduce(merge_two, summaries, new_moments())
}

summarized_rows <- function(summary) sum(vapply(summary$folds, `[[`, 0, "n"))

#' @export
print.briskpls_moments <- function(x, ...) {
  check_dots(...)
  writeLines(paste0(
    "Summary of ",
    counted(summarized_rows(x), "row"),
    " in ",
    counted(length(x$folds), "fold"),
    if (!is.null(x$blueprint)) {
      paste0(": ", listed(x$responses), " on ", counted(x$blueprint$width, "predictor"))
    }
  ))
  invisible(x)
}
