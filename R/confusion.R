#' Confusion matrix of a class model
#'
#' For a class model, [assess()] gives one row from the same predictions: `n`,
#' `accuracy`, `balanced_accuracy` (the mean of the classes' accuracies) and
#' `auc` (the area under the ROC curve; with several classes, the mean for each
#' against the rest).
#'
#' @inheritParams assess
#' @param fit A model from [plsclass()].
#' @param y The observed classes: a factor or vector. `NULL` takes them from
#'   `newdata`.
#' @param ... Must be empty.
#' @return A table of observed classes by predicted ones. Out of fold it holds
#'   the case weights, averaged over any repeats.
#' @examples
#' fit <- plsclass(Species ~ ., iris, subset = seq(1, 150, 2))
#' confusion_matrix(fit)
#' confusion_matrix(fit, iris[seq(2, 150, 2), ])
#' assess(fit, iris[seq(2, 150, 2), ])
#' @export
confusion_matrix <- function(fit, newdata = NULL, y = NULL, ncomp = NULL, ...) {
  check_dots(...)
  if (check_model(fit)$spec$model != "class") {
    stop_input("`fit` must be a model from `plsclass()`.")
  }
  assess_classes(fit, newdata, y, check_ncomp(fit, ncomp))$confusion
}

assess_classes <- function(fit, newdata, y, ncomp) {
  if (is.null(newdata)) {
    check_no_response(y)
    training_rows(fit, "Without `newdata`, this")
    fit <- validated(fit)
    return(held_out_classes(fit, fit$validation$plan, held_out_discriminants(fit, ncomp)))
  }
  discriminants <- new_discriminants(fit, new_rows(fit, newdata), ncomp)
  observed <- as_classes(
    y %||% response_in(fit, newdata, fit$classes$name) %||% stop_unobserved(fit$classes$name)
  )
  check_by_row(observed, "y", nrow(discriminants))
  codes <- match_levels(observed, fit$classes$levels, fit$classes$name)
  known <- !is.na(codes) & !is.na(discriminants[, 1L])
  class_summary(
    fit$classes$levels,
    codes[known],
    discriminants[known, , drop = FALSE],
    rep(1, sum(known))
  )
}

held_out_classes <- function(fit, plan, discriminants) {
  rows <- plan$splits$test
  weights <- row_weights(fit$data)[rows] / plan$repeats
  class_summary(fit$classes$levels, class_codes(fit$data$y)[rows], discriminants, weights)
}

roc_curve <- function(scores, is_member, weights) {
  sorted <- order(-scores)
  ends <- !duplicated(round(scores[sorted], 12L), fromLast = TRUE)
  rate <- function(counted) c(0, cumsum((weights * counted)[sorted])[ends]) / sum(weights * counted)
  data.frame(false_positive = rate(!is_member), true_positive = rate(is_member))
}

area_under <- function(curve) {
  heights <- curve$true_positive
  sum(diff(curve$false_positive) * (heights[-1L] + heights[-length(heights)]) / 2)
}

class_summary <- function(levels, codes, discriminants, weights) {
  as_class <- function(codes) factor(levels[codes], levels)
  sides <- list(observed = as_class(codes), predicted = as_class(likeliest_code(discriminants)))
  confusion <- as.table(tapply(weights, sides, sum, default = 0))
  shown <- if (length(levels) == 2L) 2L else seq_along(levels)
  curves <- lapply(stats::setNames(shown, levels[shown]), function(k) {
    roc_curve(class_margins(discriminants, rep(k, length(codes))), codes == k, weights)
  })
  figures <- c(
    accuracy = sum(diag(confusion)) / sum(confusion),
    balanced_accuracy = mean(diag(confusion) / rowSums(confusion), na.rm = TRUE),
    auc = mean(vapply(curves, area_under, 0), na.rm = TRUE)
  )
  figures <- data.frame(
    n = as.integer(round(sum(weights))),
    t(replace(figures, is.nan(figures), NA))
  )
  structure(
    list(confusion = confusion, figures = figures, curves = curves),
    class = "briskpls_classes"
  )
}

#' @export
print.briskpls_classes <- function(x, ...) {
  check_dots(...)
  figures <- x$figures
  writeLines(sprintf(
    "Out of fold: accuracy %.3f, balanced accuracy %.3f, AUC %.3f",
    figures$accuracy,
    figures$balanced_accuracy,
    figures$auc
  ))
  if (nrow(x$confusion) <= 12L) {
    print(round(x$confusion, 1L))
  } else {
    writeLines("See `confusion_matrix()`.")
  }
  invisible(x)
}
