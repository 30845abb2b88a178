#' Analysis of variance of a model
#'
#' * `"cv"` is CV-ANOVA:
#'   \eqn{F = ((SS_0 - PRESS_h) / 2h) / (PRESS_h / (n - 1 - 2h))}. With `groups`,
#'   \eqn{n} counts the groups. For [plsreg_mixed()], \eqn{PRESS_0} stands for
#'   \eqn{SS_0}, so that the group effects get no credit.
#' * `"classical"` is the textbook's
#'   \eqn{F = ((SS_0 - SS_h) / h) / (SS_h / (n - h - 1))}. It treats the
#'   components as if they had not been fitted to y, and so calls pure noise
#'   significant most of the time. Use it only to match a textbook.
#'
#' With no component, the p-value is 1. With no degrees of freedom left it is
#' `NA`, and a message says so; [perm_test()] has no such limit.
#'
#' @inheritParams predict.briskpls
#' @param method String: `"cv"` or `"classical"`.
#' @param level Number between 0 and 1: the confidence level.
#' @return A data frame with a row for each `response`: `r` (the multiple
#'   correlation, or for `"cv"` the root of Q2), the F `statistic`, `df1`, `df2`,
#'   the `critical` F and the `p_value`.
#' @references Eriksson, L., Trygg, J. and Wold, S. (2008). CV-ANOVA for
#'   significance testing of PLS and OPLS models. *Journal of Chemometrics* 22,
#'   594-600.
#' @examples
#' fit <- plsreg(octane ~ ., cornell, select = "q2_residual")
#' anova(fit)
#' anova(fit, "classical")
#' @export
anova.briskpls <- function(object, method = "cv", ncomp = NULL, level = 0.95, ...) {
  check_dots(...)
  h <- check_ncomp(object, ncomp)
  check_number(level, "level", 0, 1)
  if (check_choice(method, "method", c("cv", "classical")) == "cv") {
    object <- validated(object)
    errors <- object$validation$errors$by_response
    total <- if (object$spec$model == "mixed") errors else object$validation$ss
    n <- predicted_units(object)
    df1 <- 2L * h
  } else {
    refuse_models(object, "The classical F test", c("kernel", "mixed"))
    total <- errors <- model_ss(object)
    n <- object$n
    df1 <- h
  }
  left <- errors[h + 1L, , 1L]
  gained <- ifelse(object$components$y_sd > 0 & h > 0L, pmax(0, total[1L, , 1L] - left), 0)
  df2 <- n - object$spec$center - df1
  df <- usable_df(df2, sprintf("%s on %s", counted(h, "component"), counted(n, "sample")))
  statistic <- ifelse(gained > 0, gained / df1 / left, 0) * df
  table <- data.frame(
    response = object$responses,
    r = ifelse(gained > 0, sqrt(gained / (gained + left)), 0),
    statistic = statistic,
    df1 = df1,
    df2 = max(0, df2),
    critical = if (h > 0L) stats::qf(level, df1, df) else NA_real_,
    p_value = stats::pf(statistic, max(1L, df1), df, lower.tail = FALSE)
  )
  title <- if (method == "cv") "CV-ANOVA" else "Classical F test"
  new_test(table, "briskpls_anova", paste(title, "of", counted(h, "component")), method, df)
}

# The independent samples that validation predicts.
predicted_units <- function(fit) {
  if (is.null(fit$data)) {
    return(fit$validation$units)
  }
  sum(
    tabulate(take_rows(fit$data$groups %||% seq_len(fit$n), predicted_rows(fit$validation$plan))) >
      0L
  )
}

usable_df <- function(df, cause) {
  if (df >= 1) {
    return(df)
  }
  inform_user(
    "The test has no degrees of freedom left (",
    cause,
    "), so it gives NA. Use `perm_test()`, or fewer components."
  )
  NA_real_
}

new_test <- function(table, class, title, method, df) {
  notes <- c(
    if (is.na(df)) "No degrees of freedom are left.",
    if (method == "classical") {
      paste(
        "For matching textbooks only: it ignores that the components were fitted to y,",
        "and calls pure noise significant far too often."
      )
    }
  )
  structure(table, class = c(class, "briskpls_test", "data.frame"), heading = c(title, notes))
}

#' @export
print.briskpls_test <- function(x, digits = 4, rows = 30, ...) {
  check_dots(...)
  writeLines(strwrap(attr(x, "heading"), exdent = 2L))
  shown <- utils::head(as.data.frame(x), check_count(rows, "rows", 1))
  print(shown, digits = digits, row.names = FALSE)
  if (nrow(x) > rows) {
    writeLines(paste0(
      "... and ",
      counted(nrow(x) - rows, "more row"),
      "; see `as.data.frame()` or `plot()`"
    ))
  }
  invisible(x)
}

#' @export
plot.briskpls_anova <- function(x, ...) {
  check_dots(...)
  title <- attr(x, "heading")[1L] %||% "F test"
  draw_panels(list(function() {
    if (all(is.na(x$critical))) {
      return(empty_panel(title, "There is no F to show"))
    }
    profile_panel(cbind(f = x$statistic), x$response, NULL, title, "F", x$critical[1L])
    top_note(sprintf("The dashed line is the critical F, %.3g", x$critical[1L]))
  }))
  invisible(as.data.frame(x))
}
