#' Plot a model
#'
#' Draws one panel or several, in colours that stay distinct under colour
#' blindness, and leaves [par()] as it was. A model without validation is first
#' validated on the default folds, if a panel needs that.
#'
#' @section Panels:
#' * `"validation"`: the error by count, with the count kept and the count that
#'   the Q2h criterion gives.
#' * `"q2"`: each component's Q2h against its limit.
#' * `"predicted"`: observed against fitted and out-of-fold values.
#' * `"scores"`: the rows on two components, with the 95% limit of T2.
#' * `"coefficients"`: along the wavelength axis where the column names spell
#'   one, otherwise standardised.
#' * `"loadings"`, `"weights"`, `"vip"`, `"selectivity"`: see [x_loadings()] and
#'   [vip_scores()].
#' * `"biplot"`: scores, with the x and y loadings each stretched to fit.
#' * `"correlation"`: each variable's correlation with two components.
#' * `"residuals"`, `"intervals"`: out-of-fold errors, and 95% intervals.
#' * `"explained"`: R2X, R2Y and Q2 by count.
#' * `"tu"`: y scores against x scores, for the first of `comps`.
#' * `"outliers"`: out-of-fold T2 and Q; see [diagnose()].
#' * `"spectra"`: up to 30 rows, after preprocessing.
#' * `"s_plot"`: each predictor's covariance and correlation with the
#'   predictive score of [orthogonalize()].
#' * `"roc"`, `"confusion"`: out of fold, for [plsclass()]. Its `"scores"` show
#'   each class's 95% ellipse and the cross-validated accuracy, since training
#'   scores separate even random labels.
#' * `"effects"`: the group effects of [plsreg_mixed()].
#'
#' @param x A model from [plsreg()] or another fitter.
#' @param which `NULL` for an overview, or a vector of panel names, or of their
#'   numbers in the list below.
#' @param ncomp `NULL` for the count kept, or a whole number of components.
#' @param comps Vector of one or two whole numbers: the components to show.
#' @param response Vector of the responses' names or numbers. By default a
#'   single panel is repeated for up to nine responses, and several panels show
#'   the first.
#' @param colour `NULL`, or a vector with a value for each row to colour the
#'   scores and residuals by.
#' @param ... Must be empty.
#' @return The plotted data, invisibly: a data frame for one panel, otherwise a
#'   named list of them.
#' @examples
#' fit <- plsreg(fat ~ spectra, tecator)
#' plot(fit)
#' plot(fit, "scores", comps = 2:3, colour = tecator$fat)
#' @export
plot.briskpls <- function(
  x,
  which = NULL,
  ncomp = NULL,
  comps = NULL,
  response = NULL,
  colour = NULL,
  ...
) {
  check_dots(...)
  panels <- model_panels(x)
  which <- pick_names(
    which %||% overview_panels(x, panels),
    names(panels),
    "which"
  )
  panels <- panels[which]
  for (name in which) {
    refuse_models(x, paste0("The \"", name, "\" plot"), panels[[name]]$not_for)
  }
  if (any(vapply(panels, `[[`, NA, "needs_folds"))) {
    x <- validated(x)
  }
  view <- list(
    ncomp = check_ncomp(x, ncomp),
    comps = check_comps(shown_model(x), comps),
    colour = align_rows(x, colour, "colour")
  )
  responses <- if (is.null(response)) {
    seq_len(min(length(x$responses), if (length(which) == 1L) 9L else 1L))
  } else {
    match(pick_names(response, x$responses, "response"), x$responses)
  }
  jobs <- lapply(panels, function(panel) {
    lapply(if (panel$by_response) responses else responses[1L], function(k) {
      function() {
        drawn <- panel$draw(x, view, k)
        if (panel$by_response && nrow(drawn) > 0L) {
          drawn$response <- x$responses[k]
        }
        drawn
      }
    })
  })
  drawn <- draw_panels(unlist(jobs, use.names = FALSE))
  if (length(drawn) > 1L) {
    by_panel <- split(drawn, factor(rep(which, lengths(jobs)), which))
    drawn <- lapply(by_panel, function(parts) do.call(rbind, parts))
  }
  invisible(if (length(drawn) == 1L) drawn[[1L]] else drawn)
}

new_panel <- function(
  draw,
  overview = FALSE,
  needs_folds = FALSE,
  by_response = FALSE,
  not_for = NULL
) {
  list(
    draw = draw,
    overview = overview,
    needs_folds = needs_folds,
    by_response = by_response,
    not_for = not_for
  )
}

model_panels <- function(fit) {
  model <- fit$spec$model
  is_class <- model == "class"
  panels <- list(
    validation = new_panel(
      if (is_class) panel_class_error else panel_validation,
      overview = TRUE,
      needs_folds = TRUE
    ),
    q2 = new_panel(panel_q2, overview = !is_class, needs_folds = TRUE),
    predicted = new_panel(
      panel_predicted,
      overview = TRUE,
      needs_folds = TRUE,
      by_response = TRUE,
      not_for = "class"
    ),
    scores = new_panel(
      if (is_class) panel_class_scores else panel_scores,
      overview = TRUE,
      needs_folds = is_class
    ),
    coefficients = new_panel(
      panel_coefficients,
      overview = !is_class,
      by_response = TRUE,
      not_for = "kernel"
    ),
    loadings = new_panel(panel_loadings, not_for = "kernel"),
    weights = new_panel(panel_weights, not_for = "kernel"),
    vip = new_panel(panel_vip, not_for = "kernel"),
    selectivity = new_panel(panel_selectivity, not_for = c("kernel", "mixed")),
    biplot = new_panel(panel_biplot, needs_folds = is_class, not_for = "kernel"),
    correlation = new_panel(panel_correlation, not_for = c("kernel", "mixed")),
    residuals = new_panel(
      panel_residuals,
      needs_folds = TRUE,
      by_response = TRUE,
      not_for = "class"
    ),
    intervals = new_panel(
      panel_intervals,
      needs_folds = TRUE,
      by_response = TRUE,
      not_for = "class"
    ),
    explained = new_panel(panel_explained),
    tu = new_panel(panel_tu, needs_folds = is_class, not_for = "mixed"),
    outliers = new_panel(panel_outliers, needs_folds = TRUE, not_for = c("kernel", "mixed")),
    spectra = new_panel(panel_spectra),
    s_plot = new_panel(panel_s_plot, not_for = c("kernel", "mixed", "pcr"))
  )
  c(
    panels,
    if (is_class) {
      list(
        roc = new_panel(panel_roc, overview = TRUE, needs_folds = TRUE),
        confusion = new_panel(panel_confusion, overview = TRUE, needs_folds = TRUE)
      )
    },
    if (model == "mixed") list(effects = new_panel(panel_effects, overview = TRUE))
  )
}

# The panels that the model can draw without being asked.
overview_panels <- function(fit, panels) {
  shown <- names(Filter(
    function(panel) panel$overview && !fit$spec$model %in% panel$not_for,
    panels
  ))
  if (!is.null(fit$data)) {
    return(shown)
  }
  intersect(shown, c(if (!is.null(fit$validation)) c("validation", "q2"), "coefficients"))
}

pick_names <- function(wanted, choices, name) {
  if (length(wanted) == 0L) {
    check_choice(wanted, name, choices)
  }
  unique(vapply(
    wanted,
    function(one) {
      if (is.numeric(one)) {
        choices[check_count(one, name, 1, length(choices))]
      } else {
        check_choice(one, name, choices)
      }
    },
    "",
    USE.NAMES = FALSE
  ))
}

check_comps <- function(fit, comps) {
  computed <- length(fit$components$sizes)
  if (is.null(comps)) {
    return(seq_len(min(2L, computed)))
  }
  if (!length(comps) %in% 1:2 || anyDuplicated(comps)) {
    stop_input("`comps` must be one component, or two different ones.")
  }
  vapply(comps, check_count, 0L, "comps", 1, computed)
}
