#' Is the model better than chance?
#'
#' Permutes the rows of y, repeats the whole validation on the model's own
#' folds, and chooses the count again if the model chose it. The p-value is
#' \eqn{(b + 1) / (times + 1)}, where \eqn{b} permutations reach the observed Q2.
#'
#' @section What is permuted:
#' * Without groups, rows: permutation \eqn{i} is the \eqn{i}-th `sample(n)`
#'   after [set.seed()].
#' * With `groups`, whole groups' values if y is constant within each, and
#'   otherwise rows within groups.
#' * Stratified folds would favour the true labels, so values are permuted
#'   within folds; if folds are repeated or very small, they are drawn again.
#' * For [plsreg_mixed()], x's rows within the random factors' groups, so that
#'   the test is of x, not of the groups.
#'
#' Case weights stay with their rows.
#'
#' @inheritParams component_table
#' @param times Whole number: how many permutations.
#' @param ncomp `NULL`, or a whole number of components to hold fixed. That is
#'   only a fair test if the count was not chosen on these data.
#' @return An object of class `briskpls_permutation`: a list with the observed
#'   `q2`, the permutations' `null` values and `null_ncomp`, and `p_value`.
#'   A class model adds `balanced_accuracy`, the same test of that measure: a
#'   list of `observed`, `null` and `p_value`. `plot()` draws the null
#'   distribution, and returns its bins invisibly.
#' @examples
#' set.seed(1)
#' test <- perm_test(plsreg(octane ~ ., cornell), times = 199)
#' test
#' plot(test)
#' @export
perm_test <- function(fit, times = 999, ncomp = NULL, ...) {
  check_dots(...)
  times <- check_count(times, "times", 1, 1e7)
  training_rows(check_model(fit), "`perm_test()`")
  fit <- validated(fit)
  spec <- fit$spec
  count <- check_ncomp(fit, ncomp)
  if (!is.null(ncomp) || !is.null(spec$ncomp)) {
    spec$ncomp <- spec$max_ncomp <- count
  }
  scheme <- permutation_scheme(fit)
  if (scheme$moves_x) {
    fit$data$null_estimates <- estimate_splits(fit$data, spec, fit$validation$plan, 0L)
  }
  in_step <- !scheme$redraws && runs_in_step(spec)
  size <- if (in_step) variants_at_once(fit) else 1L
  progress <- new_progress("Permuting")
  chunks <- index_chunks(times, size)
  null <- lapply(seq_along(chunks), function(k) {
    orders <- vapply(chunks[[k]], function(index) scheme$draw(), integer(fit$n))
    step <- progress_step(progress, k, length(chunks))
    (if (in_step) permuted_in_step else permuted_alone)(fit, spec, scheme, orders, step)
  })
  null <- do.call(rbind, null)
  observed <- test_statistics(fit$validation, count)
  chance <- function(k) (sum(null[, k] >= observed[k] - 1e-10) + 1) / (times + 1)
  test <- list(
    q2 = observed[1L],
    null = null[, 1L],
    p_value = chance(1L),
    ncomp = count,
    null_ncomp = as.integer(null[, 2L]),
    chooses_count = is.null(spec$ncomp),
    permuted = scheme$label
  )
  if (spec$model == "class") {
    test$balanced_accuracy <- list(observed = observed[3L], null = null[, 3L], p_value = chance(3L))
  }
  structure(test, class = "briskpls_permutation")
}

runs_in_step <- function(spec) {
  spec$model != "mixed" &&
    length(kernel_candidates(spec)) == 1L &&
    !(spec$select == "q2_residual" && is.null(spec$ncomp))
}

# As many versions of y as keep their scores and loadings within about 64 MB.
variants_at_once <- function(fit) {
  splits <- fit$validation$plan$splits
  q <- length(fit$responses)
  by_count <- length(splits$test) + q * length(splits$test_sizes)
  max(1L, floor(8e6 / (by_count * max(1L, length(fit$components$sizes)) + q * fit$n)))
}

# A row for each variant of y: its pooled Q2 at its count, that count, and any balanced accuracy.
test_statistics <- function(validation, counts) {
  q2 <- apply_rule(validation, "q2", 0, counts)$q2
  at <- function(values) values[cbind(counts + 1L, ncol(values), seq_along(counts))]
  errors <- validation$class_errors$by_response
  unname(cbind(at(q2), counts, if (is.null(errors)) NA else 1 - at(errors)))
}

# Each of these gives the test_statistics() of the permutations `orders`.
permuted_alone <- function(fit, spec, scheme, orders, progress) {
  data <- fit$data
  plan <- fit$validation$plan
  if (scheme$moves_x) {
    moved <- select_rows(data, c(orders))
    data[intersect(names(data), c("x", "relearn"))] <- moved[intersect(
      names(data),
      c("x", "relearn")
    )]
  } else {
    data$y[] <- data$y[orders, ]
  }
  if (scheme$redraws) {
    data$strata <- data$strata[orders]
    plan <- new_plan(plan$scheme, data)
  }
  permuted <- train_model(data, spec, plan, progress)
  progress(1)
  test_statistics(permuted$validation, permuted$ncomp)
}

permuted_in_step <- function(fit, spec, scheme, orders, progress) {
  data <- fit$data
  plan <- fit$validation$plan
  y <- aperm(array(data$y[orders, ], c(dim(orders), ncol(data$y))), c(1L, 3L, 2L))
  null <- matrix(NA_real_, ncol(orders), 3L)
  open <- seq_len(ncol(orders))
  top <- first_range(data, spec, plan)
  while (length(open) > 0L) {
    data$y <- y[, , open, drop = FALSE]
    validation <- validate_variants(data, spec, plan, top, progress)
    counts <- validation$extracted
    if (is.null(spec$ncomp)) {
      counts <- apply_rule(validation, spec$select, spec$q2_limit, counts)$ncomp
    }
    null[open, ] <- test_statistics(validation, counts)
    wider <- next_range(validation, validation$extracted, top, data, spec, plan)
    open <- open[!is.na(wider)]
    top <- wider[!is.na(wider)][1L]
  }
  null
}

# Validation of every version of y in step. Only the Q2h rules need the fit's SS beyond SS_0.
validate_variants <- function(data, spec, plan, top, progress) {
  rows <- predicted_rows(plan) %||% seq_len(nrow(data$y))
  needs_fit <- is.null(spec$ncomp) && startsWith(spec$select, "q2")
  whole <- whole_split(if (needs_fit) rows else integer())
  run <- fit_splits(data, spec, join_splits(whole, plan$splits), top, "scores", progress)
  pooling <- variant_pooling(data, spec)
  if (needs_fit) {
    ss <- sum_errors(data, held_out_part(run, whole, 1L, top), pooling)$by_response
  } else {
    means <- replace(held_out_part(run, whole, 1L, 0L), "splits", list(whole_split(rows)))
    ss <- sum_errors(data, means, pooling)$by_response[rep(1L, top + 1L), , , drop = FALSE]
  }
  held_out <- held_out_part(run, plan$splits, -1L, top, plan$repeats, length(whole$test))
  validation <- new_validation(data, spec, plan, held_out, ss, pooling, spec$select == "one_se")
  validation$extracted <- run$extracted[1L, ]
  validation
}

variant_pooling <- function(data, spec) {
  dims <- dim(data$y)
  if (dims[2L] == 1L) {
    return(rep(1, dims[3L]))
  }
  y <- matrix(data$y, dims[1L])
  y <- y - rep(y[1L, ], each = dims[1L])
  spread <- summarize_columns(y^2, data$weights, "mean") -
    summarize_columns(y, data$weights, "mean")^2
  ifelse(spread > 0, spread^-scaling_powers[[spec$scale_y]], 0)
}

#' @export
print.briskpls_permutation <- function(x, ...) {
  check_dots(...)
  writeLines(strwrap(
    exdent = 2L,
    c(
      paste0(
        "Permutation test: ",
        counted(length(x$null), "permutation"),
        " of ",
        x$permuted,
        ", the count ",
        if (x$chooses_count) "chosen again in each" else "held fixed"
      ),
      sprintf("Observed Q2: %.3f with %s", x$q2, counted(x$ncomp, "component")),
      sprintf(
        "Permuted Q2: median %.3f, 95%% below %.3f, largest %.3f",
        stats::median(x$null),
        stats::quantile(x$null, 0.95),
        max(x$null)
      ),
      paste0(
        "p = ",
        format(signif(x$p_value, 3)),
        if (x$q2 > max(x$null) + 1e-10) ", the least that this many permutations can give"
      ),
      if (!is.null(x$balanced_accuracy)) {
        accuracy <- x$balanced_accuracy
        sprintf(
          "Balanced accuracy: %.3f, against a permuted median of %.3f; p = %s",
          accuracy$observed,
          stats::median(accuracy$null),
          format(signif(accuracy$p_value, 3))
        )
      }
    )
  ))
  invisible(x)
}

#' @export
plot.briskpls_permutation <- function(x, ...) {
  check_dots(...)
  # A few permutations can predict very badly; they join the first bin.
  least <- min(x$q2, stats::quantile(x$null, 0.01))
  breaks <- pretty(c(least, max(x$q2, x$null), least + 0.01), 50L)
  counts <- tabulate(findInterval(x$null, breaks, all.inside = TRUE), length(breaks) - 1L)
  bins <- data.frame(from = breaks[-length(breaks)], to = breaks[-1L], count = counts)
  draw_panels(list(function() {
    open_panel(breaks, c(0, counts), "Permutation test", "Q2", "Permutations")
    graphics::rect(bins$from, 0, bins$to, counts, col = ink[["muted"]], border = "white")
    graphics::abline(v = x$q2, col = ink[["accent"]], lwd = 2)
    top_legend(
      c("Permuted", sprintf("Observed: %.3f, p = %s", x$q2, format(signif(x$p_value, 2)))),
      col = ink[c("muted", "accent")],
      pch = c(15L, NA),
      lty = 0:1,
      lwd = 2
    )
  }))
  invisible(bins)
}
