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
#' * `"scores"`: the rows on two components.
#' * `"coefficients"`: along the wavelength axis where the column names spell
#'   one, otherwise standardised.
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
#'   scores by.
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
    which %||% names(Filter(function(panel) panel$overview, panels)),
    names(panels),
    "which"
  )
  panels <- panels[which]
  if (any(vapply(panels, `[[`, NA, "needs_folds"))) {
    x <- validated(x)
  }
  view <- list(
    ncomp = check_ncomp(x, ncomp),
    comps = check_comps(x, comps),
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
  drawn <- split(
    draw_panels(unlist(jobs, use.names = FALSE)),
    factor(rep(which, lengths(jobs)), which)
  )
  drawn <- lapply(drawn, function(parts) do.call(rbind, parts))
  invisible(if (length(drawn) == 1L) drawn[[1L]] else drawn)
}

new_panel <- function(draw, overview = FALSE, needs_folds = FALSE, by_response = FALSE) {
  list(draw = draw, overview = overview, needs_folds = needs_folds, by_response = by_response)
}

model_panels <- function(fit) {
  list(
    validation = new_panel(panel_validation, overview = TRUE, needs_folds = TRUE),
    q2 = new_panel(panel_q2, overview = TRUE, needs_folds = TRUE),
    predicted = new_panel(panel_predicted, overview = TRUE, needs_folds = TRUE, by_response = TRUE),
    scores = new_panel(panel_scores, overview = TRUE),
    coefficients = new_panel(panel_coefficients, overview = TRUE, by_response = TRUE),
    spectra = new_panel(panel_spectra)
  )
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
