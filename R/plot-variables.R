# Plots with a value for each predictor: along the wavelength axis, or as named bars.

most_bars <- 30L

# The rising places of the least and greatest of each stretch of `size` values.
stretch_extremes <- function(values, size) {
  stretches <- matrix(c(values, rep(NA, -length(values) %% size)), ncol = size, byrow = TRUE)
  is_missing <- which(is.na(stretches))
  highest <- max.col(replace(stretches, is_missing, -Inf), "first")
  lowest <- max.col(replace(-stretches, is_missing, -Inf), "first")
  starts <- (seq_along(highest) - 1L) * size
  c(rbind(starts + pmin(lowest, highest), starts + pmax(lowest, highest)))
}

# Breaks a line where a range of the axis was dropped, and keeps of a very long one only
# the extremes of each stretch.
line_points <- function(position, values) {
  count <- length(position)
  shown <- if (count > 6000L) stretch_extremes(values, ceiling(count / 1500)) else seq_len(count)
  gaps <- axis_gaps(position)
  if (length(gaps) > 0L) {
    shown <- c(shown, rep(NA, length(gaps)))[order(c(shown, gaps + 0.5))]
  }
  list(x = position[shown], y = values[shown])
}

# How to write names under bars: level if they fit, else upright in a deeper margin.
name_layout <- function(names) {
  slot <- graphics::par("pin")[1L] / (length(names) * 1.08)
  margins <- graphics::par("mai")
  cex <- fitting_size(names, 0.9 * slot)
  if (cex >= 0.75) {
    return(list(cex = cex, las = 1L, margins = margins))
  }
  cex <- min(
    fitting_size(names, 0.25 * graphics::par("fin")[2L], 0.9),
    slot / graphics::par("csi") * 1.1
  )
  depth <- max(graphics::strwidth(names, "inches", cex = cex)) + graphics::par("csi")
  list(cex = cex, las = 2L, margins = replace(margins, 1L, max(depth, margins[1L])))
}

draw_bars <- function(values, colours, width = 0.76) {
  count <- ncol(values)
  left <- row(values) - width / 2 + (col(values) - 1L) * width / count
  graphics::rect(left, 0, left + width / count, values, col = colours, border = NA)
}

# `values` has a named column for each series; `band` may hold the first one's two limits.
profile_panel <- function(values, names, axis, title, ylab, reference = NULL, band = NULL) {
  series <- matrix_columns(values)
  p <- nrow(values)
  position <- axis$values %||% seq_len(p)
  colours <- series_colours(ncol(values))
  as_bars <- is.null(axis) && p <= most_bars
  if (as_bars) {
    graphics::plot.new()
    labels <- shortened(names)
    layout <- name_layout(labels)
    margins <- graphics::par("mar")
    on.exit(graphics::par(mar = margins))
    graphics::par(mai = layout$margins, new = TRUE)
  }
  open_panel(
    if (as_bars) c(0.5, p + 0.5) else position,
    c(0, values, reference, band),
    title,
    if (as_bars) {
      ""
    } else if (is.null(axis)) {
      "Predictor number"
    } else {
      axis_title(axis)
    },
    ylab,
    x_axis = !as_bars,
    reverse = position[1L] > position[p]
  )
  zero_lines()
  if (as_bars) {
    draw_bars(values, colours[col(values)])
    graphics::mtext(
      labels,
      1L,
      0.4,
      at = position,
      las = layout$las,
      cex = layout$cex * graphics::par("cex")
    )
  }
  if (!is.null(band)) {
    graphics::segments(
      position,
      band[, 1L],
      position,
      band[, 2L],
      col = if (as_bars) "black" else "grey75"
    )
  }
  for (k in seq_len(if (as_bars) 0L else ncol(values))) {
    graphics::lines(
      line_points(position, series[[k]]),
      col = colours[k],
      lwd = if (p > 1000L) 1 else 1.5
    )
  }
  graphics::abline(h = reference, col = ink[["accent"]], lty = 2L)
  if (ncol(values) > 1L) {
    top_legend(colnames(values), colours, pch = 15L)
  }
  as_table(c(list(term = names, position = position), series))
}

model_profile <- function(fit, values, ...) {
  profile_panel(values, predictor_names(fit), model_axis(fit), ...)
}

# Along a wavelength axis the columns share a unit; other columns compare only once standardised.
panel_coefficients <- function(fit, view, k) {
  axis <- model_axis(fit)
  standardized <- is.null(axis)
  coefficients <- unname(coef(fit, view$ncomp, standardized = standardized))
  profile_panel(
    cbind(coefficient = as.matrix(coefficients)[-1L, k]),
    predictor_names(fit),
    axis,
    paste("Coefficients for", fit$responses[k]),
    if (standardized) "Standardised coefficient" else "Coefficient"
  )
}

component_profile <- function(fit, view, accessor, title, ylab) {
  if (length(view$comps) == 0L) {
    return(empty_panel(title))
  }
  values <- accessor(fit, max(view$comps))[, view$comps, drop = FALSE]
  model_profile(
    fit,
    values,
    title,
    if (ncol(values) == 1L) paste0(ylab, " (", colnames(values), ")") else ylab
  )
}

panel_loadings <- function(fit, view, k) {
  component_profile(fit, view, x_loadings, "Loadings", "Loading")
}

panel_weights <- function(fit, view, k) component_profile(fit, view, x_weights, "Weights", "Weight")

panel_vip <- function(fit, view, k) {
  model_profile(
    fit,
    cbind(vip = vip_scores(fit, view$ncomp)),
    "Variable importance in projection",
    "VIP",
    1
  )
}

panel_selectivity <- function(fit, view, k) {
  model_profile(
    fit,
    cbind(ratio = selectivity_ratio(fit, view$ncomp)),
    "Selectivity ratio",
    "Explained / residual"
  )
}
