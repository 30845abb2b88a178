# Plots of the rows in the space of the components.

component_title <- function(fit, comp) {
  share <- shown_model(fit)$components$x_explained[comp]
  name <- if (is.null(fit$opls)) {
    paste("Component", comp)
  } else {
    ifelse(comp == 1L, "Predictive", paste("Orthogonal", comp - 1L))
  }
  paste0(name, if (!is.null(share)) sprintf(" (%.1f%% of x)", 100 * share))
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

unit_circle <- cbind(cospi(0:120 / 60), sinpi(0:120 / 60))

ellipse_points <- function(center, covariance, radius) {
  axes <- eigen(covariance, symmetric = TRUE)
  t(center + radius * axes$vectors %*% (sqrt(pmax(0, axes$values)) * t(unit_circle)))
}

# The 95% limit of T2 for the training rows, on the components shown.
t2_outline <- function(fit, comps) {
  spread <- fit$components$sizes[comps] / sqrt(fit$n - 1)
  radius <- sqrt(training_t2_limit(fit$n, length(comps), 0.05))
  if (length(comps) == 1L) {
    cbind(NA, c(-1, 1) * radius * spread)
  } else {
    unit_circle * rep(radius * spread, each = nrow(unit_circle))
  }
}

# Opens a panel for two components, or for one against the row number; returns the points.
open_scores <- function(fit, comps, title, outline = NULL) {
  scores <- x_scores(fit, ncomp = max(comps))[, comps, drop = FALSE]
  points <- if (length(comps) > 1L) {
    scores
  } else {
    cbind(fit$data[["rows"]] %||% seq_len(fit$n), scores)
  }
  titles <- c(if (length(comps) == 1L) "Row", component_title(fit, comps))
  open_panel(
    c(points[, 1L], outline[, 1L]),
    c(points[, 2L], outline[, 2L]),
    title,
    titles[1L],
    titles[2L]
  )
  zero_lines(v = if (length(comps) > 1L) 0)
  list(x = points[, 1L], y = points[, 2L], table = as_table(matrix_columns(scores)))
}

panel_scores <- function(fit, view, k) {
  if (length(view$comps) == 0L) {
    return(empty_panel("Scores"))
  }
  outline <- if (fit$spec$model != "mixed") t2_outline(shown_model(fit), view$comps)
  points <- open_scores(fit, view$comps, score_title(fit, "Scores"), outline)
  if (!is.null(outline)) {
    if (anyNA(outline)) {
      graphics::abline(h = outline[, 2L], col = "grey50", lty = 2L)
    } else {
      graphics::lines(outline, col = "grey50", lty = 2L)
    }
    if (is.null(view$colour)) top_note("Dashed: the 95% limit of Hotelling's T2")
  }
  draw_coloured(points$x, points$y, view$colour)
  points$table
}

panel_tu <- function(fit, view, k) {
  if (length(view$comps) == 0L) {
    return(empty_panel("y scores against x scores"))
  }
  comp <- view$comps[1L]
  table <- data.frame(
    t = x_scores(fit, ncomp = comp)[, comp],
    u = y_scores(fit, comp)[, comp],
    row.names = NULL
  )
  open_panel(
    table$t,
    table$u,
    score_title(fit, "y scores against x scores"),
    paste0("t", comp),
    paste0("u", comp)
  )
  graphics::abline(0, 1, col = "grey60")
  draw_coloured(table$t, table$u, view$colour)
  table
}

# Predictors and responses as rays or, if there are many predictors, as points.
draw_variables <- function(x_points, y_points) {
  if (nrow(x_points) <= most_bars) {
    graphics::segments(0, 0, x_points[, 1L], x_points[, 2L], col = ink[["main"]])
  }
  draw_points(x_points[, 1L], x_points[, 2L])
  graphics::segments(0, 0, y_points[, 1L], y_points[, 2L], col = ink[["accent"]], lwd = 2)
  draw_points(y_points[, 1L], y_points[, 2L], ink[["accent"]], 17L)
  labelled <- rbind(y_points, x_points[order(-rowSums(x_points^2)), , drop = FALSE])
  colours <- rep(c(ink[["accent"]], "grey10"), c(nrow(y_points), nrow(x_points)))
  label_points(
    labelled[, 1L],
    labelled[, 2L],
    rownames(labelled),
    colours,
    if (nrow(x_points) <= most_bars) 40L else 8L
  )
  both <- rbind(x_points, y_points)
  data.frame(
    term = rownames(both),
    block = rep(c("x", "y"), c(nrow(x_points), nrow(y_points))),
    both,
    row.names = NULL
  )
}

needs_two <- function(title) empty_panel(title, "This plot needs two components")

panel_biplot <- function(fit, view, k) {
  comps <- view$comps
  if (length(comps) < 2L) {
    return(needs_two("Biplot"))
  }
  loadings <- lapply(list(x_loadings, y_loadings), function(part) {
    part(fit, max(comps))[, comps, drop = FALSE]
  })
  reach <- apply(abs(x_scores(fit, ncomp = max(comps))[, comps]), 2L, max)
  loadings <- lapply(loadings, function(part) part / max(t(abs(part)) / reach))
  points <- open_scores(fit, comps, score_title(fit, "Biplot"), 1.1 * do.call(rbind, loadings))
  draw_points(points$x, points$y, ink[["muted"]], 1L)
  top_legend(
    c("Rows", "x loadings", "y loadings"),
    col = ink[c("muted", "main", "accent")],
    pch = c(1L, 19L, 17L)
  )
  draw_variables(loadings[[1L]], loadings[[2L]])
}

panel_correlation <- function(fit, view, k) {
  comps <- view$comps
  if (length(comps) < 2L) {
    return(needs_two("Correlation circle"))
  }
  components <- shown_model(fit)$components
  in_x <- loading_correlations(fit, components, max(comps))[, comps, drop = FALSE]
  total <- sqrt(model_ss(fit)[1L, , 1L])
  in_y <- components$y_loadings[, comps, drop = FALSE] * ifelse(total > 0, 1 / total, 0)
  dimnames(in_x) <- list(predictor_names(fit), component_names(fit, comps))
  rownames(in_y) <- fit$responses
  titles <- component_title(fit, comps)
  open_panel(c(-1.1, 1.1), c(-1.1, 1.1), "Correlation circle", titles[1L], titles[2L], asp = 1)
  zero_lines(v = 0)
  graphics::lines(unit_circle, col = "grey50")
  graphics::lines(sqrt(0.5) * unit_circle, col = "grey50", lty = 2L)
  top_note("Circles: all and half of a variable explained")
  draw_variables(in_x, in_y)
}

# Training scores flatter a class model, so their plots carry the honest figure.
score_title <- function(fit, title) {
  if (fit$spec$model != "class") {
    return(title)
  }
  figures <- assess(fit)
  sprintf(
    "%s (CV accuracy %.0f%%, balanced %.0f%%)",
    title,
    100 * figures$accuracy,
    100 * figures$balanced_accuracy
  )
}
