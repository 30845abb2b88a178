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
  report$responses <- response_summary(object)
  structure(report, class = "briskpls_summary")
}

#' @export
print.briskpls_summary <- function(x, digits = 4, ...) {
  check_dots(...)
  print_report(x, digits, x$components$ncomp)
  cat("\n")
  table <- x$responses
  names(table) <- column_headings(names(table))
  print(table, digits = digits, row.names = FALSE)
  invisible(x)
}

response_summary <- function(fit) {
  table <- component_table(fit, by_response = TRUE)
  kept <- lapply(table, `[`, table$ncomp == fit$ncomp)
  errors <- if (!is.null(fit$data)) {
    error_table(fit$data$y, training_predictions(fit, fit$ncomp, "fit"), fit$data$weights)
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
  ifelse(names %in% names(headings), headings[names], names)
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
  component_table(fit, q2h = if (is_residual) "residual" else "refit")
}

model_report <- function(fit) {
  list(
    heading = describe_model(fit),
    components = shown_table(fit),
    ncomp = fit$ncomp,
    q2_limit = fit$spec$q2_limit,
    verdict = describe_choice(fit),
    classes = if (!is.null(fit$validation$class_errors) && !is.null(fit$data)) {
      assess_classes(fit, NULL, NULL, fit$ncomp)
    }
  )
}

print_report <- function(report, digits, counts) {
  check_count(digits, "digits", 1, 15)
  writeLines(c(strwrap(report$heading, exdent = 2L), ""))
  writeLines(format_components(report, digits, counts))
  writeLines(c("", strwrap(report$verdict, exdent = 2L)))
  if (!is.null(report$classes)) {
    writeLines("")
    print(report$classes)
  }
}

format_share <- function(values) {
  ifelse(is.na(values), "", ifelse(values < -999, "< -999", sprintf("%.3f", values)))
}

format_components <- function(report, digits, counts) {
  table <- report$components[counts + 1L, ]
  if (is.null(table$press_sd)) {
    table$press <- NULL
  }
  if (!is.null(table$balanced_accuracy)) {
    table <- table[c("ncomp", "balanced_accuracy", "r2x", "r2y", "q2", "q2h")]
  }
  table <- table[c(setdiff(names(table), "q2h"), "q2h")]
  table <- table[!vapply(table, function(column) all(is.na(column)), NA)]
  cells <- lapply(names(table), function(name) {
    is_error <- name %in% c("ncomp", "rmse", "rmsecv", "press", "press_sd")
    text <- if (is_error) {
      formatC(table[[name]], digits, format = "g", flag = "#")
    } else {
      format_share(table[[name]])
    }
    if (name == "ncomp") {
      text <- table$ncomp
    }
    format(c(column_headings(name), text), justify = "right")
  })
  if (!is.null(table[["q2h"]])) {
    passes <- ifelse(is.na(table$q2h), "", ifelse(table$q2h >= report$q2_limit, "yes", "no"))
    cells <- c(cells, list(format(c(paste(">=", report$q2_limit), passes), justify = "right")))
  }
  lines <- paste0(
    " ",
    do.call(paste, c(cells, sep = "  ")),
    c("", ifelse(counts == report$ncomp, "  <- kept", ""))
  )
  skips <- c(FALSE, diff(c(counts, nrow(report$components))) > 1L)
  unlist(Map(function(line, skip) c(line, if (skip) "   ..."), lines, skips), use.names = FALSE)
}
