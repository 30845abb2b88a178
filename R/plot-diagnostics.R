# Plots of odd rows, and of what makes them odd.

# Draws the rows, and colours and names those marked, the furthest out first.
draw_marked <- function(x, y, marked, labels, priority) {
  marked <- which(marked)
  marked <- marked[order(-priority[marked])]
  draw_points(x, y)
  graphics::points(x[marked], y[marked], col = ink[["accent"]], pch = 19L, cex = 0.9)
  label_points(x[marked], y[marked], labels[marked])
}

distance_panel <- function(table) {
  limits <- c(table$t2_limit[1L], table$q_limit[1L])
  open_panel(
    c(0, table$t2, limits[1L]),
    c(0, table$q, limits[2L]),
    "Distances from the model",
    "Hotelling's T2",
    "Q residual"
  )
  graphics::abline(v = limits[1L], h = limits[2L], col = ink[["accent"]], lty = 2L)
  priority <- pmax(table$t2 / limits[1L], table$q / limits[2L], na.rm = TRUE)
  draw_marked(table$t2, table$q, table$outlier, row.names(table), priority)
  top_note(paste(
    sum(table$outlier, na.rm = TRUE),
    "of",
    counted(nrow(table), "row"),
    "beyond a limit"
  ))
  as.data.frame(table)
}

panel_outliers <- function(fit, view, k) {
  distance_panel(diagnose(fit, ncomp = view$ncomp, type = "cv"))
}

#' @export
plot.briskpls_diagnosis <- function(x, ...) {
  check_dots(...)
  residual_panel <- function() {
    residuals <- as.matrix(x$residual)
    is_pooled <- ncol(residuals) > 1L
    values <- if (is_pooled) {
      apply(abs(scale(residuals, FALSE)), 1L, max, 0, na.rm = TRUE)
    } else {
      c(residuals)
    }
    open_panel(
      c(0, x$leverage),
      c(0, values),
      "Errors in y",
      "Leverage",
      if (is_pooled) "Largest scaled residual" else "Residual"
    )
    zero_lines()
    draw_marked(x$leverage, values, x$y_outlier, row.names(x), abs(values))
    top_note(paste(
      sum(x$y_outlier, na.rm = TRUE),
      "of",
      counted(nrow(x), "row"),
      "beyond the limit"
    ))
  }
  draw_panels(c(function() distance_panel(x), if (!is.null(x$residual)) residual_panel))
  invisible(as.data.frame(x))
}

#' @export
plot.briskpls_contributions <- function(x, ...) {
  check_dots(...)
  axis <- if (identical(row.names(x), as.character(seq_along(attr(x, "axis")$values)))) {
    attr(x, "axis")
  }
  panel <- function(values, statistic) {
    function() {
      profile_panel(
        cbind(contribution = values),
        x$term,
        axis,
        paste(statistic, "of row", attr(x, "row")),
        "Contribution"
      )
    }
  }
  draw_panels(list(panel(x$t2, "T2"), panel(x$q, "Q")))
  invisible(as.data.frame(x))
}
