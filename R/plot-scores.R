# Plots of the rows in the space of the components.

component_title <- function(fit, comp) {
  share <- fit$components$x_explained[comp]
  paste0("Component ", comp, if (!is.null(share)) sprintf(" (%.1f%% of x)", 100 * share))
}

# A colour and symbol for each row, and the legend's keys.
colour_key <- function(values) {
  if (is.numeric(values) && length(unique(values)) > 5L) {
    limits <- finite_range(values)
    ramp <- grDevices::hcl.colors(110L, "viridis")
    shade <- function(value) ramp[1L + round(99 * (value - limits[1L]) / diff(limits))]
    keys <- seq(limits[1L], limits[2L], length.out = 4L)
    return(list(
      col = shade(values),
      pch = 19L,
      labels = format(keys, digits = 3L, trim = TRUE),
      key_col = shade(keys),
      key_pch = 15L
    ))
  }
  values <- factor(values)
  colours <- series_colours(nlevels(values))
  symbols <- series_symbols(nlevels(values))
  list(
    col = colours[values],
    pch = symbols[values],
    labels = shortened(levels(values)),
    key_col = colours,
    key_pch = symbols
  )
}

draw_coloured <- function(x, y, colour) {
  if (is.null(colour)) {
    return(draw_points(x, y))
  }
  key <- colour_key(colour)
  draw_points(x, y, key$col, key$pch)
  if (length(key$labels) <= 12L) top_legend(key$labels, col = key$key_col, pch = key$key_pch)
}

panel_scores <- function(fit, view, k) {
  comps <- view$comps
  if (length(comps) == 0L) {
    return(empty_panel("Scores"))
  }
  scores <- x_scores(fit, ncomp = max(comps))[, comps, drop = FALSE]
  x <- if (length(comps) > 1L) scores[, 1L] else fit$data[["rows"]] %||% seq_len(fit$n)
  y <- scores[, length(comps)]
  titles <- c(if (length(comps) == 1L) "Row", component_title(fit, comps))
  open_panel(x, y, "Scores", titles[1L], titles[2L])
  zero_lines(v = if (length(comps) > 1L) 0)
  draw_coloured(x, y, view$colour)
  data.frame(scores, row.names = NULL)
}
