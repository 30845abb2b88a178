#' Compare models or preprocessing on identical folds
#'
#' Fits each model again, with its own settings, on the folds of the first one
#' that has groups, or else of the first one.
#'
#' The best of many chains looks a little better than it is, since it was
#' chosen on the same errors that rate it. Confirm it on a test set.
#'
#' caret has a function of the same name; with both attached, write
#' `briskpls::compare_models()`.
#'
#' @param ... Models of the same rows and responses, best named. After the
#'   first, an argument may also be a preprocessing step or a list of steps
#'   (`list()` for none): it stands for the first model with that as its `prep`.
#'   One list of all these is also accepted.
#' @param cv `NULL`, or other folds to use, as for [plsreg()].
#' @return A data frame of class `briskpls_comparison`, with a row for each
#'   model: its name `model`, `ncomp`, and `rmse`, `rmsecv` and `q2` as in
#'   [component_table()]. Several responses are pooled with the first model's
#'   scales. Class models add `balanced_accuracy`. The attribute `models` holds
#'   the fitted models. `plot()` draws each one's error by count, and returns
#'   those errors invisibly.
#' @examples
#' fit <- plsreg(fat ~ spectra, tecator)
#' ranking <- compare_models(
#'   raw = fit,
#'   snv = prep_snv(),
#'   msc = prep_msc(),
#'   snv_d2 = list(prep_snv(), prep_savgol(11, 2, deriv = 2))
#' )
#' ranking
#' plot(ranking)
#' @export
compare_models <- function(..., cv = NULL) {
  entries <- comparison_entries(list(...), as.list(substitute(list(...)))[-1L])
  models <- Map(as_rival, entries, names(entries), entries[1L])
  reference <- Find(function(fit) !is.null(fit$data$groups), models, nomatch = models[[1L]])
  if (is.null(cv)) {
    reference <- validated(reference)
  }
  plan <- if (is.null(cv)) reference$validation$plan else plan_for(reference, cv)
  progress <- new_progress("Comparing")
  for (k in seq_along(models)) {
    data <- with_reference_groups(models[[k]]$data, reference$data, names(models)[k])
    if (is.null(models[[k]]$components) || !identical(models[[k]]$validation$plan, plan)) {
      fit <- train_model(data, models[[k]]$spec, plan, progress_step(progress, k, length(models)))
      models[[k]] <- structure(
        c(fit, list(call = models[[k]]$call, formula = models[[k]]$formula)),
        class = class(fit)
      )
    }
  }
  curves <- lapply(models, pooled_curve, response_pooling(models[[1L]]$components))
  kept <- do.call(rbind, Map(function(curve, fit) curve[fit$ncomp + 1L, ], curves, models))
  structure(
    data.frame(model = names(models), kept, row.names = NULL),
    class = c("briskpls_comparison", "data.frame"),
    models = models,
    curves = curves,
    folds = plan$label
  )
}

comparison_entries <- function(entries, typed) {
  if (is_one_list(entries)) {
    entries <- entries[[1L]]
    typed <- vector("list", length(entries))
  }
  if (is.list(entries[["prep"]]) && !is.object(entries[["prep"]])) {
    stop_input(
      "`prep` could mean one chain or several.",
      hint = "Give each chain as its own named argument."
    )
  }
  if (length(entries) == 0L) {
    stop_input("`compare_models()` needs at least one model.")
  }
  check_model(entries[[1L]], "..1")
  labels <- names(entries) %||% character(length(entries))
  for (k in which(!nzchar(labels))) {
    labels[k] <- if (is.symbol(typed[[k]])) {
      as.character(typed[[k]])
    } else if (inherits(entries[[k]], "briskpls")) {
      paste("model", k)
    } else {
      paste(step_labels(as_steps(entries[[k]], paste0("..", k))), collapse = ", ")
    }
  }
  stats::setNames(entries, make.unique(replace(labels, !nzchar(labels), "none"), " "))
}

# A model, or for a chain the data and settings of the first model with that chain.
as_rival <- function(entry, name, first) {
  if (inherits(entry, "briskpls")) {
    training_rows(check_model(entry, name), "`compare_models()`")
    return(entry)
  }
  spec <- first$spec
  spec["prep"] <- list(as_steps(entry, name))
  data <- first$data
  data$x <- data$raw %||% data$x
  data$raw <- NULL
  data <- start_prep(data, spec)
  if (is.null(spec$prep)) {
    data$prep <- NULL
  }
  call <- first$call
  call$prep <- as.list(spec$prep)
  list(data = data, spec = allow_gaps(spec, data), call = call, formula = first$formula)
}

with_reference_groups <- function(data, reference, name) {
  same <- function(field) identical(unname(data[[field]]), unname(reference[[field]]))
  declares_groups <- !is.null(data$groups) && !isTRUE(data$found_replicates)
  differs <- c(
    "rows or responses" = !same("y") || is.null(data$classes) != is.null(reference$classes),
    weights = !same("weights"),
    groups = declares_groups && !same("groups")
  )
  if (any(differs)) {
    stop_input(
      "Model ",
      quoted(name),
      " has other ",
      names(differs)[differs][1L],
      " than the rest.",
      hint = "Errors compare only on the same rows, responses, weights and groups."
    )
  }
  data$groups <- reference$groups
  data$found_replicates <- reference$found_replicates
  data
}

pooled_curve <- function(fit, pooling) {
  pooled <- function(sums) c(matrix(sums, nrow(sums)) %*% pooling)
  press <- pooled(fit$validation$errors$by_response)
  curve <- data.frame(
    ncomp = seq_along(press) - 1L,
    rmse = sqrt(pooled(model_ss(fit)) / fit$n),
    rmsecv = sqrt(press / count_predicted(fit)),
    q2 = 1 - press / pooled(fit$validation$ss)[1L]
  )
  curve$balanced_accuracy <- component_table(fit)$balanced_accuracy
  curve
}

compared_error <- function(table) {
  if (is.null(table$balanced_accuracy)) table$rmsecv else 1 - table$balanced_accuracy
}

#' @export
print.briskpls_comparison <- function(x, digits = 4, ...) {
  check_dots(...)
  table <- structure(as.data.frame(x), names = column_headings(names(x)))
  if (!is.null(attr(x, "folds"))) {
    table$model <- shortened(table$model, 36L)
    writeLines(paste("Models on the same folds:", attr(x, "folds")))
    table[[" "]] <- ifelse(compared_error(x) == min(compared_error(x), Inf), "<- least error", "")
  }
  print(table, digits = digits, row.names = FALSE)
  invisible(x)
}

#' @export
plot.briskpls_comparison <- function(x, ...) {
  check_dots(...)
  curves <- attr(x, "curves")[x$model]
  table <- data.frame(
    model = rep(x$model, vapply(curves, nrow, 0L)),
    do.call(rbind, unname(curves))
  )
  colours <- series_colours(nrow(x))
  symbols <- series_symbols(nrow(x))
  errors <- compared_error(x)
  measure <- if (is.null(x$balanced_accuracy)) "RMSECV" else "Balanced error rate"
  by_count <- function() {
    open_panel(
      table$ncomp,
      c(0, compared_error(table)),
      "Error by count",
      "Components",
      measure,
      FALSE
    )
    count_axis(unique(table$ncomp))
    for (k in seq_along(curves)) {
      graphics::lines(curves[[k]]$ncomp, compared_error(curves[[k]]), col = colours[k], lwd = 1.5)
    }
    graphics::points(x$ncomp, errors, col = colours, pch = symbols, cex = 1.3)
  }
  at_kept <- function() {
    places <- rank(-errors, ties.method = "last")
    open_panel(
      c(0, errors),
      c(0.5, nrow(x) + 0.8),
      "At the count kept",
      measure,
      "",
      y_axis = FALSE
    )
    graphics::segments(0, places, errors, places, col = colours, lwd = 2)
    graphics::points(errors, places, col = colours, pch = symbols, cex = 1.3)
    labels <- sprintf("%s (%d)", shortened(x$model, 50L), x$ncomp)
    room <- graphics::par("pin") * c(0.9, 0.7 / (nrow(x) + 1) / graphics::par("csi"))
    graphics::text(
      0,
      places,
      labels,
      adj = c(0, -0.7),
      cex = fitting_size(labels, room[1L], min(1, room[2L]))
    )
  }
  draw_panels(list(by_count, at_kept))
  invisible(table)
}
