#' Tests, intervals and covariance of the coefficients
#'
#' * `"jackknife"` takes the variance \eqn{(K - 1) / K \sum (b_k - \bar{b})^2}
#'   of the coefficients of the model's \eqn{K} folds, on \eqn{K - 1} degrees of
#'   freedom. Repeats average their variances. [cv_forward()] gives none.
#' * `"bootstrap"` takes their variance over resamples of the rows, or of whole
#'   groups, on one degree of freedom less than there are of those. It follows
#'   [set.seed()].
#' * `"classical"` takes \eqn{s^2 R (T'T)^{-1} R'} with
#'   \eqn{s^2 = SS_h / (n - h - 1)}, on \eqn{n - p - 1} degrees of freedom, or
#'   \eqn{n - h - 1} where \eqn{p \ge n - 1}. It is far too small; use it only to
#'   match a textbook.
#'
#' The count of components is held fixed, and preprocessing is learnt again
#' each time. PLS shrinks coefficients, so the intervals are for what PLS
#' estimates at this count, not for causal effects.
#'
#' @inheritParams anova.briskpls
#' @inheritParams component_table
#' @param method String: `"jackknife"`, `"bootstrap"` or `"classical"`.
#' @param times Whole number: the bootstrap's resamples.
#' @param parm `NULL` for all, or a vector of the slopes' names or numbers.
#' @return `coef_test()`: a data frame with a row for each slope: `term`,
#'   `estimate`, `std_error`, the t `statistic`, the `critical` t, `p_value` and
#'   Benjamini and Hochberg's `p_adjusted`; with several responses also
#'   `response`. `plot()` draws the slopes with their intervals.
#'
#'   `confint()`: a data frame of `lower`, `upper`, `term` and `estimate`.
#'
#'   `vcov()`: the covariance matrix of the intercept and slopes, named as for
#'   [lm()].
#' @references Martens, H. and Martens, M. (2000). Modified jack-knife
#'   estimation of parameter uncertainty in bilinear modelling by partial least
#'   squares regression. *Food Quality and Preference* 11, 5-16.
#' @examples
#' fit <- plsreg(octane ~ ., cornell, select = "q2_residual")
#' coef_test(fit)
#' plot(coef_test(fit, "bootstrap"))
#' confint(fit, 1:3)
#' sqrt(diag(vcov(fit)))
#' @export
coef_test <- function(fit, method = "jackknife", ncomp = NULL, level = 0.95, times = 999, ...) {
  check_dots(...)
  h <- check_ncomp(check_model(fit), ncomp)
  check_number(level, "level", 0, 1)
  spread <- coefficient_spread(fit, method, h, times, sums_of_squares)
  q <- length(fit$responses)
  spread$variance <- c(matrix(spread$variance, ncol = q)[-1L, ])
  table <- cbind(
    term = rep(predictor_names(fit), q),
    t_tests(c(slopes_at(fit$components, h)), spread, level)
  )
  is_tested <- rep(fit$components$x_factor > 0, q)
  table$p_adjusted <- table$p_value
  table$p_adjusted[is_tested] <- stats::p.adjust(table$p_value[is_tested], "BH")
  if (q > 1L) {
    table$response <- rep(fit$responses, each = nrow(table) / q)
  }
  title <- sprintf("Coefficients of %s: %s t on %s df", counted(h, "component"), method, spread$df)
  table <- new_test(table, "briskpls_coef_test", title, method, spread$df)
  structure(table, axis = model_axis(fit), x_sd = fit$components$x_sd)
}

#' @rdname coef_test
#' @export
confint.briskpls <- function(
  object,
  parm = NULL,
  level = 0.95,
  method = "jackknife",
  ncomp = NULL,
  times = 999,
  ...
) {
  check_dots(...)
  test <- coef_test(object, method, ncomp, level, times)
  half <- test$critical * test$std_error
  table <- data.frame(
    lower = test$estimate - half,
    upper = test$estimate + half,
    term = test$term,
    estimate = test$estimate
  )
  table$response <- test$response
  row.names(table) <- make.unique(qualified_names(object, predictor_names(object)))
  if (is.null(parm)) {
    table
  } else {
    table[table$term %in% pick_names(parm, predictor_names(object), "parm"), ]
  }
}

#' @rdname coef_test
#' @export
vcov.briskpls <- function(object, method = "jackknife", ncomp = NULL, times = 999, ...) {
  check_dots(...)
  names <- qualified_names(object, term_names(object))
  check_memory(
    length(names)^2,
    "The covariance matrix",
    "`coef_test()` gives the standard errors alone."
  )
  spread <- coefficient_spread(object, method, check_ncomp(object, ncomp), times, tcrossprod)
  matrix(spread$variance, length(names), dimnames = list(names, names))
}

sums_of_squares <- function(deviations) rowSums(deviations^2)

t_tests <- function(estimate, spread, level) {
  std_error <- sqrt(pmax(0, spread$variance))
  statistic <- ifelse(estimate == 0, 0, estimate / std_error)
  data.frame(
    estimate = estimate,
    std_error = std_error,
    statistic = statistic,
    critical = stats::qt((1 + level) / 2, spread$df),
    p_value = 2 * stats::pt(-abs(statistic), spread$df)
  )
}

qualified_names <- function(fit, terms) {
  if (length(fit$responses) == 1L) {
    terms
  } else {
    paste0(rep(fit$responses, each = length(terms)), ":", terms)
  }
}

# The `variance` of every response's intercept and slopes, and its `df`. `square` turns columns
# of deviations into their sums of squares, or of products.
coefficient_spread <- function(fit, method, ncomp, times, square) {
  refuse_models(fit, "A coefficient", "kernel")
  if (check_choice(method, "method", c("jackknife", "bootstrap", "classical")) != "jackknife") {
    refuse_models(fit, paste("The", method, "test"), "mixed")
  }
  switch(
    method,
    jackknife = jackknife_spread(fit, ncomp, square),
    bootstrap = bootstrap_spread(fit, ncomp, check_count(times, "times", 2, 1e7), square),
    classical = classical_spread(fit, ncomp, square)
  )
}

# Squares about their mean of the coefficients of `count` splits, which `splits_for(index)`
# gives a few at a time.
resampled_squares <- function(fit, ncomp, count, splits_for, square, progress) {
  origin <- c(coefficient_matrix(fit, ncomp))
  chunks <- index_chunks(count, max(1, floor(4e6 / (length(origin) + fit$n))))
  sums <- squares <- 0
  for (k in seq_along(chunks)) {
    step <- progress_step(progress, k, length(chunks))
    run <- fit_splits(fit$data, fit$spec, splits_for(chunks[[k]]), ncomp, "coefficients", step)
    deviations <- run$coefficients - origin
    dim(deviations) <- c(length(origin), length(chunks[[k]]))
    sums <- sums + rowSums(deviations)
    squares <- squares + square(deviations)
  }
  squares - square(cbind(sums)) / count
}

jackknife_spread <- function(fit, ncomp, square) {
  training_rows(fit, "The jackknife")
  fit <- validated(fit)
  plan <- fit$validation$plan
  if (plan$forward) {
    stop_input(
      "Forward folds give no jackknife.",
      hint = "Use `update(fit, cv = cv_blocks())`, whose blocks suit rows in time order."
    )
  }
  k <- length(plan$splits$test_sizes) %/% plan$repeats
  progress <- new_progress("Jackknifing")
  variance <- 0
  for (round in seq_len(plan$repeats)) {
    untested <- function(index) without_tests(split_at(plan$splits, (round - 1L) * k + index))
    step <- progress_step(progress, round, plan$repeats)
    variance <- variance + resampled_squares(fit, ncomp, k, untested, square, step)
  }
  list(variance = variance * (k - 1) / k / plan$repeats, df = k - 1L)
}

bootstrap_spread <- function(fit, ncomp, times, square) {
  fit$data <- training_rows(fit, "The bootstrap")
  if (is.null(fit$spec$cv)) {
    fit$data <- group_replicates(fit$data, fit$spec)
  }
  units <- count_units(fit$data)
  resamples <- function(index) {
    counts <- vapply(
      index,
      function(b) tabulate(sample.int(units, replace = TRUE), units),
      integer(units)
    )
    counts <- take_rows(matrix(counts, units), fit$data$groups)
    new_splits(integer(), integer(length(index)), counts = counts)
  }
  squares <- resampled_squares(fit, ncomp, times, resamples, square, new_progress("Bootstrapping"))
  list(variance = squares / (times - 1), df = usable_df(units - 1L, "a single group"))
}

classical_spread <- function(fit, ncomp, square) {
  components <- fit$components
  p <- sum(components$x_factor > 0)
  free <- fit$n - fit$spec$center
  df <- usable_df(
    free - if (p >= free) ncomp else p,
    sprintf("%s on %s", counted(ncomp, "component"), counted(fit$n, "row"))
  )
  slopes <- first_columns(components$rotations, ncomp) * components$x_factor
  mean <- c(fit$spec$center / sqrt(fit$n), numeric(nrow(slopes)))
  factor <- cbind(mean, rbind(-colSums(slopes * components$x_center), slopes))
  noise <- model_ss(fit)[ncomp + 1L, , 1L] / if (is.na(df)) NA else free - ncomp
  list(variance = square(diag(sqrt(noise), length(noise)) %x% factor), df = df)
}

#' @export
plot.briskpls_coef_test <- function(x, ...) {
  check_dots(...)
  table <- as.data.frame(x)
  parts <- if (is.null(table$response)) {
    list(table)
  } else {
    split(table, factor(table$response, unique(table$response)))
  }
  draw_panels(lapply(utils::head(parts, 9L), function(part) {
    function() {
      is_whole <- nrow(part) == length(attr(x, "x_sd")) && !is.unsorted(as.integer(row.names(part)))
      axis <- if (is_whole) attr(x, "axis")
      per_sd <- is_whole && is.null(axis)
      values <- (part$estimate + outer(part$critical * part$std_error, c(0, -1, 1))) *
        if (per_sd) attr(x, "x_sd") else 1
      profile_panel(
        cbind(coefficient = values[, 1L]),
        part$term,
        axis,
        paste(c("Coefficients", part$response[1L]), collapse = " for "),
        if (per_sd) "Change in y per sd of x" else "Coefficient",
        band = values[, 2:3, drop = FALSE]
      )
      top_note(paste(
        "Intervals that exclude zero:",
        sum(abs(part$statistic) > part$critical, na.rm = TRUE),
        "of",
        nrow(part)
      ))
    }
  }))
  invisible(table)
}
