#' A model's formula and data
#'
#' As for [lm()], `formula()` spells out what `.` stood for (up to 1,000
#' variables), and `model.frame()` gives the rows that took part, before any
#' preprocessing. A model fitted to a matrix has the one variable `x`.
#'
#' @param x,formula A model from [plsreg()] or another fitter.
#' @param ... Must be empty.
#' @return A formula, or a data frame of the response and the variables.
#' @examples
#' fit <- plsreg(octane ~ ., cornell, subset = -1)
#' formula(fit)
#' head(model.frame(fit), 3)
#' @export
formula.briskpls <- function(x, ...) {
  check_dots(...)
  blueprint <- x$blueprint
  predictors <- x$formula[[3L]]
  if (is.null(predictors) || "." %in% all.vars(predictors)) {
    calls <- if (!is.null(blueprint$computed)) computed_calls(blueprint$computed$terms)
    predictors <- if (length(blueprint$variables) + length(calls) > 1000L) {
      predictors %||% quote(.)
    } else {
      terms <- c(lapply(blueprint$variables %||% "x", as.name), calls)
      Reduce(function(sum, term) call("+", sum, term), terms[blueprint$order %||% TRUE])
    }
  }
  stats::as.formula(call("~", response_call(x), predictors), globalenv())
}

computed_calls <- function(terms) {
  variables <- as.list(attr(terms, "variables"))[-1L]
  lapply(seq_along(labels(terms)), function(k) {
    Reduce(function(left, right) call(":", left, right), variables[attr(terms, "factors")[, k] > 0])
  })
}

response_call <- function(fit) {
  names <- lapply(fit$classes$name %||% fit$responses, as.name)
  fit$formula[[2L]] %||% if (length(names) == 1L) names[[1L]] else as.call(c(quote(cbind), names))
}

#' @rdname formula.briskpls
#' @export
model.frame.briskpls <- function(formula, ...) {
  check_dots(...)
  fit <- formula
  data <- training_rows(fit, "`model.frame()`")
  response <- response_call(fit)
  columns <- c(
    stats::setNames(
      list(observed_response(fit)),
      if (is.symbol(response)) as.character(response) else deparse1(response)
    ),
    decoded_variables(data$raw %||% data$x, fit$blueprint),
    data$term_frame
  )
  columns <- columns[!duplicated(names(columns))]
  columns[["(weights)"]] <- data$weights
  labels <- row_labels(data)
  structure(
    columns,
    class = "data.frame",
    row.names = if (is.null(labels)) seq_len(fit$n) else make.unique(labels)
  )
}

observed_response <- function(fit) {
  y <- fit$data$y
  if (is.null(fit$classes)) {
    drop(y)
  } else {
    factor(fit$classes$levels[class_codes(y)], fit$classes$levels)
  }
}

# The bare variables that x was made from.
decoded_variables <- function(x, blueprint) {
  if (is.null(blueprint$variables)) {
    return(list(x = x))
  }
  widths <- blueprint$piece_widths %||% rep(1L, blueprint$width)
  places <- order(blueprint$order %||% seq_along(widths))
  starts <- cumsum(widths) - widths
  starts <- starts[places[seq_along(blueprint$variables)]]
  x <- unname(unclass(x))
  columns <- lapply(starts + 1L, function(column) x[, column])
  columns[blueprint$special] <- Map(
    function(k, shape) {
      decoded_block(x[, starts[k] + seq_len(widths[places[k]]), drop = FALSE], shape)
    },
    blueprint$special,
    blueprint$shapes
  )
  stats::setNames(columns, blueprint$variables)
}

decoded_block <- function(block, shape) {
  coding <- shape$coding
  if (!is.null(coding)) {
    nearness <- tcrossprod(block, coding) - rep(rowSums(coding^2) / 2, each = nrow(block))
    factor(rownames(coding)[max.col(nearness, "first")], rownames(coding))
  } else if (is.null(shape$width)) {
    c(block)
  } else {
    matrix(block, nrow(block), dimnames = list(NULL, shape$inner))
  }
}
