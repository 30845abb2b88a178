# Fits a summary. Each fold becomes at most p + q + 1 weighted rows with exactly its means and
# cross-products, so the engine, its errors and its rules serve as they are.

#' @rdname summarize_chunk
#' @export
plsreg_summary <- function(
  summary,
  ncomp = NULL,
  ...,
  max_ncomp = NULL,
  select = "min",
  q2_limit = 0.0975,
  center = TRUE,
  scale = TRUE,
  scale_y = scale,
  method = "auto"
) {
  check_dots(...)
  spec <- summary_spec(list2env(list(na_action = "fail"), environment()))
  fit_summary(check_moments(summary, "summary"), spec, stored_call(match.call(), "plsreg_summary"))
}

summary_spec <- function(given) {
  spec <- new_spec(
    "pls",
    check_choice(given$method, "method", c("auto", "simpls")),
    given,
    is_summary = TRUE
  )
  if (spec$select == "one_se") {
    stop_without_rows("`select = \"one_se\"`")
  }
  spec
}

# The root's rows are turned so that, with one more, they sum to zero.
stand_in_rows <- function(fold) {
  root <- square_root(fold$squares)
  count <- nrow(root) + 1
  sums <- colSums(root)
  rows <- rbind(
    root - rep(sums * (1 - 1 / sqrt(count)) / nrow(root), each = nrow(root)),
    -sums / sqrt(count)
  )
  rows * sqrt(count / fold$weight) + rep(fold$means, each = count)
}

stand_in_data <- function(summary, n) {
  blocks <- lapply(unname(summary$folds), stand_in_rows)
  counts <- vapply(blocks, nrow, 0L)
  weights <- vapply(summary$folds, `[[`, 0, "weight", USE.NAMES = FALSE)
  rows <- do.call(rbind, blocks)
  in_y <- ncol(rows) - rev(seq_along(summary$responses)) + 1L
  y <- matrix(rows[, in_y], nrow(rows), dimnames = list(NULL, summary$responses))
  check_response_varies(y)
  list(
    x = rows[, -in_y, drop = FALSE],
    y = y,
    weights = rep(weights / sum(weights) * n / counts, counts),
    cv = rep(seq_along(counts), counts),
    blueprint = summary$blueprint,
    prep = if (!is.null(summary$prep)) replace(summary$prep, "done", length(summary$prep$steps))
  )
}

# The engine's standard deviations count the stand-in rows; this puts them on the true rows.
with_true_divisor <- function(fit, n) {
  ratio <- sqrt(n / (n - 1) * (fit$n - 1) / fit$n)
  in_x <- ratio^scaling_powers[[fit$spec$scale]]
  in_y <- ratio^scaling_powers[[fit$spec$scale_y]]
  changes <- c(
    x_sd = ratio,
    y_sd = ratio,
    x_factor = 1 / in_x,
    y_factor = 1 / in_y,
    rotations = in_x,
    x_loadings = 1 / in_x,
    sizes = 1 / in_x
  )
  fit$components[names(changes)] <- Map(`*`, fit$components[names(changes)], changes)
  if (!is.null(fit$validation)) {
    fit$validation$pooling <- response_pooling(fit$components)
  }
  fit$n <- if (n <= .Machine$integer.max) as.integer(n) else n
  fit
}

fit_summary <- function(summary, spec, call, label = NULL, forward = FALSE) {
  n <- summarized_rows(summary)
  k <- length(summary$folds)
  check_enough_rows(n)
  if (k < 2L && is.null(spec$ncomp)) {
    stop_input(
      "All rows lie in a single fold, so nothing can be held out.",
      hint = "Give more folds, or `ncomp`."
    )
  }
  if (summary$dropped > 0) {
    inform_user("Dropped ", counted(summary$dropped, "row"), " with missing values.")
  }
  data <- stand_in_data(summary, n)
  plan <- if (k > 1L) {
    list(
      splits = splits_from_folds(cbind(data$cv), k, forward),
      repeats = 1L,
      forward = forward,
      label = label %||% paste(k, "given folds")
    )
  }
  fit <- train_model(data, spec, plan, new_progress("Fitting"))
  fit <- with_true_divisor(without_rows(fit), n)
  if (k > 1L) {
    fit$validation$errors$spread <- NULL
    fit$validation$units <- n - if (forward) summary$folds[[1L]]$n else 0
    fit$validation$predicted <- if (forward) fit$validation$predicted else n
  }
  fit$summary <- summary
  fit$call <- call
  report_early_stop(fit)
  fit
}
