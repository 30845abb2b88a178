#' The error of the whole procedure
#'
#' A model's own cross-validated error is a little low, because the count was
#' chosen to make it so. Here each outer fold repeats everything on its
#' training rows alone: preprocessing, the model's own kind of folds, and the
#' choice of the count and of any kernel width.
#'
#' @inheritParams component_table
#' @param cv The outer folds, as for [plsreg()]. `NULL` gives 10 shuffled folds
#'   that follow [set.seed()], or forward ones if the model has those. Groups
#'   stay whole.
#' @param repeats Whole number: shuffles of the default outer folds.
#' @return A list of class `briskpls_nested`:
#' * `rmse`, `q2`: as `rmsecv` and `q2` in [component_table()]; `inner_rmse`,
#'   the model's own figure; and `by_repeat`, each repeat's `rmse`.
#' * `errors`: the table of [assess()] for the outer predictions.
#' * `predictions`: those, averaged over the repeats.
#' * `ncomp`: the count that each outer fold kept.
#'
#' `plot()` draws the predictions and the counts.
#' @examples
#' set.seed(1)
#' nested <- nested_cv(plsreg(fat ~ spectra, tecator), repeats = 2)
#' nested
#' plot(nested)
#' @export
nested_cv <- function(fit, cv = NULL, repeats = 1, ...) {
  check_dots(...)
  training_rows(check_model(fit), "`nested_cv()`")
  fit <- validated(fit)
  data <- fit$data
  plan <- outer_plan(fit, cv, check_count(repeats, "repeats", 1, 10000))
  count <- length(plan$splits$test_sizes)
  progress <- new_progress("Nested validation")
  folds <- lapply(seq_len(count), function(index) {
    outer_fold(fit, split_at(plan$splits, index), progress_step(progress, index, count))
  })
  gather <- function(name) do.call(rbind, lapply(folds, `[[`, name))
  rows <- plan$splits$test
  weights <- row_weights(data)[rows]
  observed <- data$y[rows, , drop = FALSE]
  predicted <- gather("predicted")
  pooled <- function(errors) c(errors^2 %*% fit$validation$pooling) * weights
  squares <- pooled(observed - predicted)
  centers <- if (plan$forward) {
    gather("center")
  } else {
    rep(fit$components$y_center, each = length(rows))
  }
  result <- list(
    rmse = sqrt(sum(squares) / sum(weights)),
    q2 = 1 - sum(squares) / sum(pooled(observed - centers)),
    inner_rmse = component_table(fit)$rmsecv[fit$ncomp + 1L],
    by_repeat = sqrt(colSums(matrix(squares, ncol = plan$repeats)) / sum(weights) * plan$repeats),
    errors = error_table(observed, predicted, weights),
    predictions = by_response(
      average_by_row(predicted, plan, fit$n),
      row_labels(data),
      fit$responses
    ),
    observed = data$y,
    ncomp = c(gather("ncomp")),
    folds = plan$label
  )
  result$errors$n <- result$errors$n %/% plan$repeats
  if (fit$spec$model == "class") {
    result$classes <- held_out_classes(fit, plan, gather("discriminants"))
  }
  structure(result, class = "briskpls_nested")
}

outer_plan <- function(fit, cv, repeats) {
  is_forward <- fit$validation$plan$forward
  if (repeats > 1L && (is_forward || !is.null(cv))) {
    stop_input(
      "`repeats` is for the default shuffled folds.",
      hint = "Use `cv = cv_kfold(k, repeats)`."
    )
  }
  plan_for(fit, cv %||% if (is_forward) cv_forward(5L) else cv_kfold(10L, repeats))
}

outer_fold <- function(fit, split, progress) {
  data <- fit$data
  train <- which(training_counts(split, fit$n) > 0L)
  if (!is.null(data$relearn)) {
    data$x <- relearn_terms(data$relearn, train, data$x)
  }
  data$raw <- NULL
  inner <- select_rows(data, train)
  plan <- if (needs_folds(fit$spec)) new_plan(fit$spec$cv, inner)
  model <- train_model(inner, fit$spec, plan, progress)
  test <- select_rows(data, split$test)
  x <- engine_rows(model, test)
  list(
    predicted = predict_matrix(model, x, model$ncomp) +
      known_effects(model, test$random, model$ncomp),
    center = matrix(model$components$y_center, nrow(x), ncol(data$y), byrow = TRUE),
    discriminants = if (fit$spec$model == "class") new_discriminants(model, x, model$ncomp),
    ncomp = model$ncomp
  )
}

#' @export
print.briskpls_nested <- function(x, digits = 4, ...) {
  check_dots(...)
  figure <- function(value) format(value, digits = digits)
  writeLines(strwrap(
    exdent = 2L,
    c(
      paste("Nested validation:", x$folds),
      paste0(
        "RMSE ",
        figure(x$rmse),
        if (length(x$by_repeat) > 1L) {
          paste0(" (sd over repeats ", figure(stats::sd(x$by_repeat)), ")")
        },
        ", Q2 ",
        format_share(x$q2),
        "; the model's own RMSECV is ",
        figure(x$inner_rmse)
      ),
      paste0(
        "Components kept: median ",
        stats::median(x$ncomp),
        ", from ",
        min(x$ncomp),
        " to ",
        max(x$ncomp)
      ),
      ""
    )
  ))
  if (is.null(x$classes)) {
    print(x$errors, digits = digits, row.names = FALSE)
  } else {
    print(x$classes)
  }
  invisible(x)
}

#' @export
plot.briskpls_nested <- function(x, ...) {
  check_dots(...)
  name <- colnames(x$observed)[1L]
  invisible(draw_panels(list(
    predicted = function() {
      if (!is.null(x$classes)) {
        return(confusion_panel(x$classes))
      }
      table <- data.frame(
        observed = x$observed[, 1L],
        predicted = as.matrix(x$predictions)[, 1L],
        row.names = NULL
      )
      agreement_panel(table, "Outer predictions", name)
      draw_points(table$predicted, table$observed)
      table
    },
    ncomp = function() {
      table <- data.frame(
        ncomp = min(x$ncomp):max(x$ncomp),
        folds = tabulate(x$ncomp - min(x$ncomp) + 1L)
      )
      open_panel(
        range(x$ncomp) + c(-1, 1),
        c(0, table$folds),
        "Counts kept",
        "Components",
        "Outer folds",
        FALSE
      )
      count_axis(table$ncomp)
      graphics::rect(
        table$ncomp - 0.4,
        0,
        table$ncomp + 0.4,
        table$folds,
        col = ink[["main"]],
        border = NA
      )
      table
    }
  )))
}
