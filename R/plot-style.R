# The one look of every plot: colours, panels, legends, and text that does not overlap.

# From Okabe and Ito's palette, which stays distinct under colour blindness.
ink <- c(
  main = "#0072B2",
  accent = "#D55E00",
  third = "#009E73",
  fourth = "#CC79A7",
  fifth = "#E69F00",
  sixth = "#56B4E9",
  dark = "#000000",
  muted = "#999999"
)

series_colours <- function(count) {
  if (count <= length(ink)) unname(ink[seq_len(count)]) else grDevices::hcl.colors(count, "viridis")
}

series_symbols <- function(count) rep_len(c(19L, 17L, 15L, 18L, 1L, 2L, 0L, 5L, 6L), count)

# Runs each function in `panels` in its own panel, and returns their results. A single
# panel respects the user's own layout.
draw_panels <- function(panels) {
  count <- length(panels)
  old <- if (count > 1L) graphics::par(no.readonly = TRUE)
  look <- graphics::par(mgp = c(2.2, 0.6, 0), tcl = -0.3, bty = "l")
  on.exit(graphics::par(
    old[setdiff(names(old), c("fig", "fin", "pin", "plt", "mfg", "new"))] %||% look
  ))
  if (count > 1L) {
    columns <- ceiling(sqrt(count))
    cells <- matrix(
      pmin(seq_len(columns * ceiling(count / columns)), count),
      ncol = columns,
      byrow = TRUE
    )
    graphics::layout(cells)
    graphics::par(mar = c(3.8, 3.6, 3.4, 1), cex = if (count > 4L) 0.7 else 0.8)
    on.exit(graphics::par(old[c("cex", "mex", "mar")]), add = TRUE)
  }
  lapply(panels, function(panel) panel())
}

# The text size, at most `cex`, at which the widest of `text` spans no more than `inches`.
fitting_size <- function(text, inches, cex = 1, font = 1L) {
  min(cex, inches / max(graphics::strwidth(text, "inches", font = font), 1e-6))
}

finite_range <- function(values) {
  if (!is.finite(sum(values, 0))) {
    values <- values[is.finite(values)]
  }
  if (length(values) == 0L) c(0, 1) else c(min(values), max(values))
}

open_panel <- function(
  x,
  y,
  title,
  xlab,
  ylab,
  x_axis = TRUE,
  y_axis = TRUE,
  reverse = FALSE,
  asp = NA
) {
  graphics::plot.new()
  limits <- finite_range(x)
  graphics::plot.window(if (reverse) rev(limits) else limits, finite_range(y), asp = asp)
  if (x_axis) {
    graphics::axis(1L)
  }
  if (y_axis) {
    graphics::axis(2L)
  }
  graphics::box()
  size <- graphics::par("pin")
  graphics::title(xlab = xlab, cex.lab = fitting_size(xlab, size[1L] * 1.1))
  graphics::title(ylab = ylab, cex.lab = fitting_size(ylab, size[2L] * 1.1))
  cex <- fitting_size(title, size[1L], 1.05, 2L) * graphics::par("cex")
  graphics::mtext(title, line = 1.6, adj = 0, font = 2L, cex = cex)
}

empty_panel <- function(title, reason = "The model has no components") {
  graphics::plot.new()
  graphics::mtext(title, line = 1.6, adj = 0, font = 2L, cex = graphics::par("cex"))
  graphics::text(0.5, 0.5, reason, cex = fitting_size(reason, graphics::par("pin")[1L]))
  data.frame()
}

# An axis of whole numbers.
count_axis <- function(counts) {
  ticks <- pretty(counts)
  graphics::axis(1L, at = if (length(counts) <= 6L) counts else ticks[ticks == round(ticks)])
}

# One line of keys between the title and the plot, where it can hide no data. legend() would have
# to be run twice to fit the width, and takes longer than the rest of a plot.
top_legend <- function(labels, col, pch = NA, lty = 0L, lwd = 1) {
  frame <- graphics::par(c("usr", "pin", "cin", "cex"))
  letter <- frame$cin * frame$cex
  key <- letter[1L] * if (all(lty == 0L)) 0.8 else 1.4
  spans <- key + graphics::strwidth(labels, "inches") + 1.6 * letter[1L]
  cex <- min(0.9, frame$pin[1L] / sum(spans))
  to_x <- cex * (frame$usr[2L] - frame$usr[1L]) / frame$pin[1L]
  left <- frame$usr[1L] + (cumsum(spans) - spans) * to_x
  y <- frame$usr[4L] + 0.6 * letter[2L] * (frame$usr[4L] - frame$usr[3L]) / frame$pin[2L]
  y <- rep(y, length(labels))
  graphics::segments(left, y, left + key * to_x, y, col, lty, lwd, xpd = NA)
  graphics::points(left + key / 2 * to_x, y, pch = pch, col = col, cex = cex, xpd = NA)
  graphics::text(left + (key + 0.5 * letter[1L]) * to_x, y, labels, adj = 0, cex = cex, xpd = NA)
}

top_note <- function(text) {
  cex <- fitting_size(text, graphics::par("pin")[1L], 0.9) * graphics::par("cex")
  graphics::mtext(text, line = 0.4, adj = 0, cex = cex)
}

zero_lines <- function(h = 0, v = NULL) graphics::abline(h = h, v = v, col = "grey80")

# Many points are drawn smaller, and of very many only one in each spot.
draw_points <- function(x, y, col = ink[["main"]], pch = 19L) {
  count <- length(x)
  shown <- seq_len(count)
  if (count > 20000L) {
    spot <- round(graphics::grconvertX(x, to = "npc") * 300) *
      1000 +
      round(graphics::grconvertY(y, to = "npc") * 300)
    shown <- which(!duplicated(spot))
  }
  graphics::points(
    x[shown],
    y[shown],
    col = rep_len(col, count)[shown],
    pch = rep_len(pch, count)[shown],
    cex = if (count > 1000L) {
      0.35
    } else if (count > 100L) {
      0.7
    } else {
      0.9
    }
  )
}

shortened <- function(labels, most = 18L) {
  ifelse(nchar(labels) > most, paste0(substr(labels, 1L, most - 2L), ".."), labels)
}

# Labels points in the order given. A label goes on the side where it hides the fewest points,
# and is left out if it would touch another on every side.
label_points <- function(x, y, labels, col = "grey20", most = 12L, cex = 0.8) {
  usr <- graphics::par("usr")
  height <- 0.75 * graphics::strheight("M", cex = cex)
  taken <- matrix(0, 0L, 3L)
  for (k in utils::head(which(is.finite(x + y)), 5L * most)) {
    label <- shortened(labels[k])
    width <- 0.55 * graphics::strwidth(label, cex = cex)
    across <- x[k] + c(0, 0, 1, -1) * (width + graphics::strwidth("i", cex = cex))
    across <- pmin(pmax(across, usr[1L] + width), usr[2L] - width)
    up <- pmin(pmax(y[k] + c(1.6, -1.6, 0, 0) * height, usr[3L] + height), usr[4L] - height)
    hidden <- vapply(
      1:4,
      function(side) {
        touches <- abs(taken[, 1L] - across[side]) < taken[, 3L] + width &
          abs(taken[, 2L] - up[side]) < 2 * height
        if (any(touches)) {
          Inf
        } else {
          sum(abs(x - across[side]) < width & abs(y - up[side]) < 1.3 * height, na.rm = TRUE)
        }
      },
      0
    )
    side <- which.min(hidden)
    if (is.finite(hidden[side]) && nrow(taken) < most) {
      graphics::text(
        across[side],
        up[side],
        label,
        col = rep_len(col, length(x))[k],
        cex = cex,
        xpd = NA
      )
      taken <- rbind(taken, c(across[side], up[side], width))
    }
  }
}
