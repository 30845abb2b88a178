#' Print and summarise a model
#'
#' `print()` fits one screen: the data, the validation, the table of components
#' with Q2h against its limit, and why this count was kept. `summary()` shows
#' every count, and the errors of each response.
#'
#' @param x,object A model from [plsreg()] or another fitter.
#' @param digits Whole number: significant digits of the errors.
#' @param ... Must be empty.
#' @return `print()` returns the model, invisibly. `summary()` returns a list
#'   whose `components` is the [component_table()], and whose `responses` is a
#'   data frame with each response's `n`, `ncomp`, `rmse`, mean absolute residual
#'   `mae`, `r`, `r2`, `rmsecv` and `q2`.
#' @examples
#' fit <- plsreg(octane ~ ., cornell)
#' fit
#' summary(fit)
#' @export
print.briskpls <- function(x, digits = 4, ...) {
  check_dots(...)
  report <- model_report(check_model(x))
  print_report(report, digits, shown_counts(nrow(report$components) - 1L, x$ncomp))
  invisible(x)
}

#' @rdname print.briskpls
#' @export
summary.briskpls <- function(object, ...) {
  check_dots(...)
  report <- model_report(check_model(object))
  report$responses <- response_summary(unclass(object), report$components)
  `class<-`(report, "briskpls_summary")
}

#' @export
print.briskpls_summary <- function(x, digits = 4, ...) {
  check_dots(...)
  print_report(x, digits, x$components$ncomp)
  table <- unclass(x$responses)
  figures <- format_digits(unlist(table[-(1:3)], use.names = FALSE), digits)
  dim(figures) <- c(length(table$response), length(table) - 3L)
  cells <- cbind(encodeString(table$response), table$n, table$ncomp, figures)
  writeLines(c("", aligned_lines(cells, column_headings(names(table)))))
  invisible(x)
}

response_summary <- function(fit, pooled) {
  table <- unclass(
    if (length(fit$responses) > 1L) as_table(component_columns(fit, TRUE)) else pooled
  )
  kept <- table$ncomp == fit$ncomp
  errors <- if (!is.null(fit$data)) {
    error_columns(fit$data$y, training_predictions(fit, fit$ncomp, "fit"), fit$data$weights)
  }
  new_table(
    response = fit$responses,
    n = fit$n,
    ncomp = fit$ncomp,
    rmse = table$rmse[kept],
    mae = errors$mae %||% NA_real_,
    r = errors[["r"]] %||% sqrt(pmax(0, table$r2y[kept])),
    r2 = table$r2y[kept],
    rmsecv = table$rmsecv[kept],
    q2 = table$q2[kept]
  )
}

column_headings <- function(names) {
  headings <- c(
    r2x = "R2X",
    r2y = "R2Y",
    rmse = "RMSE",
    rmsecv = "RMSECV",
    q2 = "Q2",
    q2h = "Q2h",
    mae = "MAE",
    r2 = "R2",
    press_sd = "sd(PRESS)",
    press = "PRESS",
    balanced_accuracy = "Bal.acc."
  )
  known <- names %in% names(headings)
  replace(names, known, headings[names[known]])
}

# The first counts and those about the one kept.
shown_counts <- function(top, kept, most = 11L) {
  counts <- 0:top
  if (top < most) counts else sort(counts[order(counts > 3L, abs(counts - kept))][seq_len(most)])
}

# The Q2 rule that a model's table and plot show.
shown_q2_rule <- function(fit) if (startsWith(fit$spec$select, "q2")) fit$spec$select else "q2"

shown_table <- function(fit) {
  is_residual <- !is.null(fit$validation) && fit$spec$select == "q2_residual"
  as_table(component_columns(fit, FALSE, is_residual))
}

count_by_q2 <- function(fit) apply_rule(fit$validation, shown_q2_rule(fit), fit$spec$q2_limit)$ncomp

model_report <- function(model) {
  fit <- unclass(model)
  list(
    heading = describe_model(fit),
    components = shown_table(fit),
    ncomp = fit$ncomp,
    q2_limit = fit$spec$q2_limit,
    verdict = describe_choice(fit),
    classes = if (!is.null(fit$validation$class_errors) && !is.null(fit$data)) {
      assess_classes(model, NULL, NULL, fit$ncomp)
    }
  )
}

# strwrap() is slow even on lines that fit.
wrapped <- function(lines) {
  if (any(nchar(lines, "bytes") >= 0.9 * getOption("width") - 1)) {
    strwrap(lines, exdent = 2L)
  } else {
    lines
  }
}

print_report <- function(report, digits, counts) {
  check_count(digits, "digits", 1, 15)
  writeLines(c(
    wrapped(report$heading),
    "",
    format_components(report, digits, counts),
    "",
    wrapped(report$verdict)
  ))
  if (!is.null(report$classes)) {
    writeLines("")
    print(report$classes)
  }
}

format_digits <- function(values, digits) sprintf("%#.*g", as.integer(digits), values)

format_share <- function(values) {
  text <- sprintf("%.3f", values)
  text[values < -999] <- "< -999"
  replace(text, is.na(values), "")
}

# The lines of a table from a matrix of text, set to the right under its headings.
aligned_lines <- function(cells, headings) {
  cells <- rbind(headings, cells, deparse.level = 0L)
  widths <- nchar(cells, "width")
  spaces <- strrep(" ", seq_len(max(widths) + 2L))
  columns <- vector("list", 2L * length(headings))
  for (k in seq_along(headings)) {
    width <- widths[, k]
    columns[[2L * k - 1L]] <- spaces[max(width) + min(k, 2L) - width]
    columns[[2L * k]] <- cells[, k]
  }
  do.call(paste0, columns)
}

# Some columns of a table as a matrix, without those that are all missing.
present_columns <- function(table, names, rows) {
  values <- do.call(cbind, .subset(table, names[names %in% names(table)]))[rows, , drop = FALSE]
  values[, .colSums(is.na(values), length(rows), dim(values)[2L]) < length(rows), drop = FALSE]
}

format_components <- function(report, digits, counts) {
  table <- unclass(report$components)
  shown <- if (is.null(table$balanced_accuracy)) {
    c(
      "r2x",
      "r2y",
      "rmse",
      if (!is.null(table$press_sd)) "press",
      "rmsecv",
      "q2",
      "press_sd",
      "q2h"
    )
  } else {
    c("balanced_accuracy", "r2x", "r2y", "q2", "q2h")
  }
  values <- present_columns(table, shown, counts + 1L)
  names <- dimnames(values)[[2L]]
  is_error <- names %in% c("rmse", "rmsecv", "press", "press_sd")
  cells <- array("", dim(values))
  cells[, is_error] <- format_digits(values[, is_error], digits)
  cells[, !is_error] <- format_share(values[, !is_error])
  headings <- c("ncomp", column_headings(names))
  passes <- NULL
  if (any(names == "q2h")) {
    passes <- c("no", "yes")[1L + (values[, "q2h"] >= report$q2_limit)]
    passes[is.na(passes)] <- ""
    headings <- c(headings, paste(">=", report$q2_limit))
  }
  lines <- aligned_lines(cbind(counts, cells, passes, deparse.level = 0L), headings)
  kept <- 1L + which(counts == report$ncomp)
  lines[kept] <- paste0(lines[kept], "  <- kept")
  skips <- c(FALSE, c(counts[-1L], length(table$ncomp)) > counts + 1L)
  rbind(lines, "   ...")[rbind(TRUE, skips)]
}
