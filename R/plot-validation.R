# Plots of how well a model predicts.

panel_validation <- function(fit, view, k) {
  table <- shown_table(fit)
  counts <- table$ncomp
  by_q2 <- choose_ncomp(fit, shown_q2_rule(fit))
  unit <- if (length(fit$responses) > 1L) "pooled" else fit$responses
  open_panel(
    counts,
    c(0, table$rmse, table$rmsecv),
    "Validation",
    "Components",
    paste0("RMSE (", unit, ")"),
    FALSE
  )
  count_axis(counts)
  graphics::abline(v = by_q2, col = ink[["third"]], lty = 3L, lwd = 1.5)
  graphics::lines(counts, table$rmse, col = ink[["muted"]], lwd = 1.5)
  graphics::lines(
    counts,
    table$rmsecv,
    type = "o",
    pch = 19L,
    cex = 0.6,
    col = ink[["main"]],
    lwd = 1.5
  )
  graphics::points(fit$ncomp, table$rmsecv[fit$ncomp + 1L], cex = 2, lwd = 2, col = ink[["accent"]])
  top_legend(
    c("CV", "Fit", paste("Kept:", fit$ncomp), paste("Q2h rule:", by_q2)),
    col = ink[c("main", "muted", "accent", "third")],
    lty = c(1L, 1L, NA, 3L),
    pch = c(NA, NA, 1L, NA),
    lwd = 1.5
  )
  table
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
    choose_ncomp(fit, shown_q2_rule(fit)),
    if (any(table$q2h < -0.5, na.rm = TRUE)) "; bars end at -0.5"
  ))
  cbind(table, limit = limit, row.names = NULL)
}

panel_predicted <- function(fit, view, k) {
  table <- data.frame(
    observed = training_rows(fit, "This plot")$y[, k],
    fitted = training_predictions(fit, view$ncomp, "fit")[, k],
    cv = training_predictions(fit, view$ncomp, "cv")[, k]
  )
  limits <- finite_range(unlist(table, use.names = FALSE))
  name <- fit$responses[k]
  open_panel(
    limits,
    limits,
    "Observed against predicted",
    paste("Predicted", name),
    paste("Observed", name)
  )
  graphics::abline(0, 1, col = "grey60")
  draw_points(table$fitted, table$observed, ink[["muted"]], 1L)
  draw_points(table$cv, table$observed)
  top_legend(c("Out of fold", "Fit"), col = ink[c("main", "muted")], pch = c(19L, 1L))
  table
}
