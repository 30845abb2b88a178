# Plots of class models.

panel_class_error <- function(fit, view, k) {
  table <- component_table(fit)
  error <- 1 - table$balanced_accuracy
  chance <- 1 - 1 / length(fit$classes$levels)
  open_panel(
    table$ncomp,
    c(0, error, chance),
    "Validation",
    "Components",
    "Balanced error rate",
    FALSE
  )
  graphics::abline(h = chance, col = ink[["muted"]], lwd = 1.5)
  draw_error_curve(fit, error, "Chance")
  table
}

panel_class_scores <- function(fit, view, k) {
  comps <- view$comps
  if (length(comps) == 0L) {
    return(empty_panel(score_title(fit, "Scores")))
  }
  classes <- observed_response(fit)
  scores <- as.data.frame(x_scores(fit, ncomp = max(comps))[, comps, drop = FALSE])
  outlines <- if (length(comps) == 2L && is.null(view$colour)) {
    lapply(split(scores, classes), function(own) {
      ellipse_points(colMeans(own), stats::cov(own), sqrt(stats::qchisq(0.95, 2L)))
    })
  }
  points <- open_scores(fit, comps, score_title(fit, "Scores"), do.call(rbind, as.list(outlines)))
  for (class in seq_along(outlines)) {
    graphics::lines(outlines[[class]], col = series_colours(length(outlines))[class])
  }
  draw_coloured(points$x, points$y, view$colour %||% classes)
  cbind(points$table, class = classes)
}

panel_roc <- function(fit, view, k) {
  curves <- assess_classes(fit, NULL, NULL, view$ncomp)$curves
  colours <- series_colours(length(curves))
  open_panel(0:1, 0:1, "Out-of-fold ROC and AUC", "False positive rate", "True positive rate")
  graphics::abline(0, 1, col = "grey70")
  for (class in seq_along(curves)) {
    graphics::lines(curves[[class]], col = colours[class], lwd = 2)
  }
  if (length(curves) <= 8L) {
    top_legend(
      sprintf("%s %.2f", shortened(names(curves), 12L), vapply(curves, area_under, 0)),
      col = colours,
      lty = 1L,
      lwd = 2
    )
  }
  data.frame(class = rep(names(curves), vapply(curves, nrow, 0L)), do.call(rbind, unname(curves)))
}

confusion_panel <- function(classes) {
  counts <- unclass(classes$confusion)
  k <- nrow(counts)
  labels <- shortened(rownames(counts), 12L)
  shares <- counts / pmax(rowSums(counts), 1e-300)
  open_panel(
    c(0.5, k + 0.5),
    c(0.5, k + 0.5),
    "Out-of-fold confusion",
    "Predicted",
    "Observed",
    FALSE,
    FALSE
  )
  x <- col(counts)
  y <- k + 1L - row(counts)
  shades <- grDevices::colorRampPalette(c("grey97", ink[["main"]]))(101L)
  graphics::rect(
    x - 0.5,
    y - 0.5,
    x + 0.5,
    y + 0.5,
    col = shades[1L + round(100 * shares)],
    border = "white"
  )
  cell <- 0.85 * min(graphics::par("pin")) / k
  numbers <- round(counts, 1L)
  graphics::text(
    x,
    y,
    numbers,
    col = ifelse(shares > 0.6, "white", "black"),
    cex = fitting_size(c(numbers, "00"), 0.8 * cell)
  )
  cex <- fitting_size(labels, cell) * graphics::par("cex")
  graphics::mtext(labels, 1L, 0.3, at = seq_len(k), cex = cex)
  graphics::mtext(labels, 2L, 0.3, at = rev(seq_len(k)), cex = cex)
  as.data.frame(classes$confusion, responseName = "rows")
}

panel_confusion <- function(fit, view, k) {
  confusion_panel(assess_classes(fit, NULL, NULL, view$ncomp))
}
