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
  structure(report, class = "briskpls_summary")
}

#' @export
print.briskpls_summary <- function(x, digits = 4, ...) {
  check_dots(...)
  print_report(x, digits, x$components$ncomp)
  table <- unclass(x$responses)
  table$response <- encodeString(table$response)
  cells <- lapply(table, function(column) {
    if (is.double(column)) format_digits(column, digits) else column
  })
  writeLines(c("", aligned_lines(cells, column_headings(names(table)))))
  invisible(x)
}

response_summary <- function(fit, pooled) {
  table <- unclass(
    if (length(fit$responses) > 1L) as_table(component_columns(fit, TRUE)) else pooled
  )
  kept <- lapply(table[c("rmse", "r2y", "rmsecv", "q2")], `[`, table$ncomp == fit$ncomp)
  errors <- if (!is.null(fit$data)) {
    error_columns(fit$data$y, training_predictions(fit, fit$ncomp, "fit"), fit$data$weights)
  }
  new_table(
    response = fit$responses,
    n = fit$n,
    ncomp = fit$ncomp,
    rmse = kept$rmse,
    mae = errors$mae %||% NA_real_,
    r = errors[["r"]] %||% sqrt(pmax(0, kept$r2y)),
    r2 = kept$r2y,
    rmsecv = kept$rmsecv,
    q2 = kept$q2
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
  sort(counts[order(counts > 3L, abs(counts - kept))][seq_len(min(most, top + 1L))])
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

# The lines of a table whose columns of text are set to the right, under their headings.
aligned_lines <- function(columns, headings) {
  cells <- rbind(headings, do.call(cbind, unname(columns)))
  widths <- nchar(cells, "width")
  room <- vapply(seq_along(columns), function(k) max(widths[, k]) + min(k, 2L), 0L)
  parts <- rbind(array(strrep(" ", room[col(cells)] - widths), dim(cells)), cells)
  dim(parts) <- dim(cells) * 1:2
  do.call(paste0, lapply(seq_len(2L * length(columns)), function(k) parts[, k]))
}

format_components <- function(report, digits, counts) {
  table <- lapply(unclass(report$components), `[`, counts + 1L)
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
  cells <- list(ncomp = counts)
  for (name in shown) {
    values <- table[[name]]
    if (!all(is.na(values))) {
      is_error <- any(name == c("rmse", "rmsecv", "press", "press_sd"))
      cells[[name]] <- if (is_error) format_digits(values, digits) else format_share(values)
    }
  }
  if (!is.null(cells[["q2h"]])) {
    passes <- c("no", "yes")[1L + (table$q2h >= report$q2_limit)]
    cells[[paste(">=", report$q2_limit)]] <- replace(passes, is.na(passes), "")
  }
  lines <- aligned_lines(cells, column_headings(names(cells)))
  kept <- 1L + which(counts == report$ncomp)
  lines[kept] <- paste0(lines[kept], "  <- kept")
  skips <- c(FALSE, c(counts[-1L], length(report$components$ncomp)) > counts + 1L)
  rbind(lines, "   ...")[rbind(TRUE, skips)]
}
