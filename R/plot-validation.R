# Plots of how well a model predicts.

panel_validation <- function(fit, view, k) {
  table <- shown_table(fit)
  unit <- if (length(fit$responses) > 1L) "pooled" else fit$responses
  open_panel(
    table$ncomp,
    c(0, table$rmse, table$rmsecv),
    "Validation",
    "Components",
    paste0("RMSE (", unit, ")"),
    FALSE
  )
  graphics::lines(table$ncomp, table$rmse, col = ink[["muted"]], lwd = 1.5)
  draw_error_curve(fit, table$rmsecv, "Fit")
  table
}

# `other` names the muted line that the panel has already drawn.
draw_error_curve <- function(fit, errors, other) {
  counts <- seq_along(errors) - 1L
  by_q2 <- count_by_q2(fit)
  count_axis(counts)
  graphics::abline(v = by_q2, col = ink[["third"]], lty = 3L, lwd = 1.5)
  graphics::lines(counts, errors, type = "o", pch = 19L, cex = 0.6, col = ink[["main"]], lwd = 1.5)
  graphics::points(fit$ncomp, errors[fit$ncomp + 1L], cex = 2, lwd = 2, col = ink[["accent"]])
  top_legend(
    c("CV", other, paste("Kept:", fit$ncomp), paste("Q2h rule:", by_q2)),
    col = ink[c("main", "muted", "accent", "third")],
    lty = c(1L, 1L, 0L, 3L),
    pch = c(NA, NA, 1L, NA),
    lwd = 1.5
  )
}

panel_q2 <- function(fit, view, k) {
  table <- shown_table(fit)[-1L, c("ncomp", "q2h")]
  if (nrow(table) == 0L) {
    return(empty_panel("Q2h of each component"))
  }
  limit <- fit$spec$q2_limit
  # Late components score far below zero, which would flatten the bars that matter.
  heights <- pmax(table$q2h, -0.5)
  open_panel(
    c(0.5, nrow(table) + 0.5),
    c(0, heights, 1),
    "Q2h of each component",
    "Component",
    "Q2h",
    FALSE
  )
  count_axis(table$ncomp)
  draw_bars(cbind(heights), ifelse(table$q2h >= limit, ink[["main"]], ink[["muted"]]))
  graphics::abline(h = limit, col = ink[["accent"]], lty = 2L, lwd = 1.5)
  top_note(paste0(
    "Limit ",
    limit,
    " keeps ",
    count_by_q2(fit),
    if (any(table$q2h < -0.5, na.rm = TRUE)) "; bars end at -0.5"
  ))
  cbind(table, limit = limit, row.names = NULL)
}

agreement_panel <- function(table, title, name) {
  limits <- finite_range(unlist(table, use.names = FALSE))
  open_panel(limits, limits, title, paste("Predicted", name), paste("Observed", name))
  graphics::abline(0, 1, col = "grey60")
}

panel_predicted <- function(fit, view, k) {
  table <- new_table(
    observed = training_rows(fit, "This plot")$y[, k],
    fitted = training_predictions(fit, view$ncomp, "fit")[, k],
    cv = training_predictions(fit, view$ncomp, "cv")[, k]
  )
  agreement_panel(table, "Observed against predicted", fit$responses[k])
  draw_points(table$fitted, table$observed, ink[["muted"]], 1L)
  draw_points(table$cv, table$observed)
  top_legend(c("Out of fold", "Fit"), col = ink[c("main", "muted")], pch = c(19L, 1L))
  table
}

panel_residuals <- function(fit, view, k) {
  predicted <- training_predictions(fit, view$ncomp, "cv")[, k]
  table <- new_table(predicted = predicted, residual = fit$data$y[, k] - predicted)
  open_panel(
    predicted,
    c(0, table$residual),
    "Out-of-fold residuals",
    paste("Predicted", fit$responses[k]),
    "Residual"
  )
  zero_lines()
  draw_coloured(predicted, table$residual, view$colour)
  table
}

panel_intervals <- function(fit, view, k) {
  predicted <- training_predictions(fit, view$ncomp, "cv")[, k]
  held_out <- fit$validation$held_out
  inflation <- average_by_row(
    cbind(error_inflation(held_out_scores(held_out, view$ncomp))),
    held_out,
    fit$n
  )
  half <- c(inflation) * error_quantiles(error_sample(fit, view$ncomp), 0.95)[k]
  table <- new_table(
    observed = fit$data$y[, k],
    fit = predicted,
    lower = predicted - half,
    upper = predicted + half
  )
  agreement_panel(table, "95% prediction intervals", fit$responses[k])
  shown <- order(predicted)[unique(round(seq(1, fit$n, length.out = 500L)))]
  graphics::segments(predicted[shown], table$lower[shown], y1 = table$upper[shown], col = "grey75")
  is_covered <- abs(table$observed - predicted) <= half
  draw_points(
    predicted,
    table$observed,
    ink[ifelse(is_covered, "main", "accent")],
    ifelse(is_covered, 19L, 17L)
  )
  top_legend(c("Inside", "Outside"), col = ink[c("main", "accent")], pch = c(19L, 17L))
  table
}

panel_explained <- function(fit, view, k) {
  table <- component_table(fit)[c("ncomp", "r2x", "r2y", "q2")]
  shares <- Filter(function(column) !all(is.na(column)), table[-1L])
  open_panel(
    table$ncomp,
    c(0, 100, pmax(-25, 100 * table$q2)),
    "Explained variance",
    "Components",
    "Cumulative share (%)",
    FALSE
  )
  count_axis(table$ncomp)
  colours <- series_colours(length(shares))
  symbols <- series_symbols(length(shares))
  graphics::matlines(
    table$ncomp,
    100 * as.matrix(shares),
    "o",
    1L,
    1.5,
    symbols,
    colours,
    cex = 0.7
  )
  top_legend(column_headings(names(shares)), col = colours, pch = symbols, lty = 1L, lwd = 1.5)
  table
}
