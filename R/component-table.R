#' Errors and explained variance by number of components
#'
#' @details
#' \eqn{PRESS_h} is the sum of squared out-of-fold errors with \eqn{h}
#' components, and \eqn{SS_h} the residual sum of squares of the fit to all
#' rows. \eqn{PRESS_0} comes from the real folds' training means.
#'
#' With several responses the pooled table sums PRESS and SS over them, each
#' divided by the square of that response's scale (its variance, by default).
#'
#' @param fit A model from [plsreg()] or another fitter.
#' @param by_response Flag: give each response its own rows, in its own units?
#' @param q2h String: `"refit"`, or `"residual"` for the form of Q2h that
#'   `select = "q2_residual"` uses; see [choose_ncomp()].
#' @param ... Must be empty.
#' @return A data frame with a row for each count from 0. The last four columns
#'   are `NA` for a model that was not validated.
#' * `ncomp`: the count \eqn{h}.
#' * `r2x`, `r2y`: the shares of standardised x and of y explained so far.
#' * `rmse`: \eqn{\sqrt{SS_h / n}}.
#' * `press`, `rmsecv`: \eqn{PRESS_h} and \eqn{\sqrt{PRESS_h / n}}.
#' * `q2`: \eqn{1 - PRESS_h / SS_0}, how well the whole model predicts.
#' * `q2h`: \eqn{1 - PRESS_h / SS_{h-1}}, what component \eqn{h} adds.
#'
#' `by_response = TRUE` adds `response`. Repeated folds add `press_sd` to the
#' pooled table: the standard deviation of PRESS over the repeats. A class
#' model's figures are of its indicators, and it adds `balanced_accuracy`.
#' @examples
#' fit <- plsreg(octane ~ ., cornell, max_ncomp = 4)
#' component_table(fit)
#' component_table(fit, q2h = "residual")$q2h
#' @export
component_table <- function(fit, by_response = FALSE, q2h = "refit", ...) {
  check_dots(...)
  check_model(fit)
  check_flag(by_response, "by_response")
  is_residual <- check_choice(q2h, "q2h", c("refit", "residual")) == "residual"
  as_table(component_columns(
    if (is_residual) with_residual_errors(fit) else fit,
    by_response,
    is_residual
  ))
}

# The table as a plain list, in which a column of NA has length one.
component_columns <- function(fit, by_response, is_residual = FALSE) {
  fit <- unclass(fit)
  q <- length(fit$responses)
  ss <- model_ss(fit)
  counts <- nrow(ss)
  pooling <- response_pooling(fit$components)
  columns <- if (by_response) seq_len(q) else q + 1L
  pick <- function(sums) {
    dim(sums) <- c(counts, q)
    if (by_response) sums else sums %*% pooling
  }
  ss <- pick(ss)
  total <- rep(ss[1L, ], each = counts)
  varies <- rep(c(fit$components$y_factor > 0, TRUE)[columns], each = counts)
  table <- list(
    ncomp = seq_len(counts) - 1L,
    r2x = if (is.null(fit$components$x_explained)) {
      NA_real_
    } else {
      c(0, cumsum(fit$components$x_explained))
    },
    r2y = replace(1 - c(ss) / total, !varies, NA_real_),
    rmse = sqrt(c(ss) / fit$n),
    press = NA_real_,
    rmsecv = NA_real_,
    q2 = NA_real_,
    q2h = NA_real_
  )
  validation <- fit$validation
  if (!is.null(validation)) {
    shares <- function(values) {
      replace(c(values[, columns, 1L]), is.nan(values[, columns, 1L]), NA_real_)
    }
    refit <- apply_rule(validation, "q2", 0)
    table$press <- c(pick(validation$errors$by_response))
    table$rmsecv <- sqrt(table$press / count_predicted(fit))
    table$q2 <- shares(refit$q2)
    table$q2h <- shares((if (is_residual) apply_rule(validation, "q2_residual", 0) else refit)$q2h)
    if (!is.null(validation$class_errors) && !by_response) {
      table$balanced_accuracy <- 1 - c(validation$class_errors$by_response)
    }
    if (validation$plan$repeats > 1L && !by_response) {
      table$press_sd <- apply(validation$errors$by_repeat, 1L, stats::sd)
    }
  }
  if (by_response) {
    table$response <- rep(fit$responses, each = counts)
  }
  table
}

model_ss <- function(fit) fit[["ss"]] %||% training_ss(fit$data, fit$components)

# The weight of the rows that validation predicts.
count_predicted <- function(fit) {
  if (is.null(fit$data)) {
    return(fit$validation$predicted)
  }
  rows <- predicted_rows(fit$validation$plan)
  if (is.null(rows)) fit$n else sum(row_weights(fit$data)[rows])
}

#' Choose the number of components by a rule
#'
#' @details
#' * `"min"`: the count with the least PRESS; on a tie, the smaller.
#' * `"one_se"`: the smallest count whose mean squared error is within one
#'   standard error of the least. That is the standard deviation of the rows'
#'   squared errors there, over \eqn{\sqrt{n}}.
#' * `"q2"`: components until the first whose pooled
#'   \eqn{Q^2_h = 1 - PRESS_h / SS_{h-1}} is below `q2_limit`; that one is
#'   dropped. The limit 0.0975 is \eqn{1 - 0.95^2}.
#' * `"q2_any"`: the same, but a component also stays if any one response
#'   reaches the limit.
#' * `"q2_residual"`: as `"q2"`, with Tenenhaus's PRESS. x and y are deflated by
#'   the first \eqn{h - 1} components of the fit to all rows, and component
#'   \eqn{h} alone is cross-validated, with no new centring. plsdepot, plsRglm
#'   and ropls compute this form. It is optimistic, since the earlier components
#'   have seen the held-out rows.
#'
#' The Q2 rules are not the default because they stop at the first weak
#' component, and in spectra an early component often models only scatter.
#'
#' @inheritParams component_table
#' @param select String: one of the rules below. The default is the model's own.
#' @param q2_limit Number: the limit of the Q2 rules. The default is the
#'   model's own.
#' @return An integer. A model without validation is first validated on the
#'   default folds.
#' @references Tenenhaus, M. (1998). *La régression PLS: théorie et pratique*.
#'   Paris: Technip.
#' @examples
#' fit <- plsreg(octane ~ ., cornell)
#' choose_ncomp(fit, "q2")
#' choose_ncomp(fit, "q2_residual")
#' @export
choose_ncomp <- function(fit, select = NULL, q2_limit = NULL, ...) {
  check_dots(...)
  check_model(fit)
  select <- check_choice(select %||% fit$spec$select, "select", selection_rules)
  q2_limit <- check_number(q2_limit %||% fit$spec$q2_limit, "q2_limit", below = 1)
  if (select == "one_se" && isTRUE(fit$spec$is_summary)) {
    stop_without_rows("`select = \"one_se\"`")
  }
  fit <- if (select == "q2_residual") with_residual_errors(fit) else validated(fit)
  apply_rule(fit$validation, select, q2_limit)$ncomp
}
