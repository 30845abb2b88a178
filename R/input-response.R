# The response, as a double matrix with column names.

response_columns <- function(y) {
  if (is.list(y)) unclass(y) else list(y = y)
}

response_units <- function(y) {
  if (is.list(y) || is.object(y)) units_of(response_columns(y))
}

check_response_column <- function(column, name) {
  if (
    (is.factor(column) || is.character(column)) && is.null(misread_number(as.character(column)))
  ) {
    stop_input(
      "The response ",
      quoted(name),
      " holds classes, not numbers.",
      hint = "Use `plsclass()` to classify."
    )
  }
  if (!holds_numbers(column)) {
    stop_not_numbers(column, paste("the response", quoted(name)))
  }
}

as_response <- function(y) {
  if (missing(y)) {
    stop_without_response()
  }
  if (
    is.double(y) && !is.object(y) && is.null(dimnames(y)) && length(y) > 0L && length(y) == NROW(y)
  ) {
    attributes(y) <- list(dim = c(length(y), 1L), dimnames = list(NULL, "y"))
    return(y)
  }
  columns <- response_columns(y)
  if (length(columns) == 0L || is.null(names(columns))) {
    stop_input("`y` must be a vector, a matrix or a data frame, not ", described(y), ".")
  }
  names <- lapply(seq_along(columns), function(k) {
    column <- columns[[k]]
    name <- names(columns)[k]
    check_response_column(column, name)
    if (!is.matrix(column)) {
      return(name)
    }
    numbered <- if (ncol(column) == 1L) name else paste0(name, seq_len(ncol(column)))
    given <- colnames(column) %||% numbered
    ifelse(nzchar(given), given, numbered)
  })
  rows <- NROW(columns[[1L]])
  check_lengths(columns, rows)
  names <- unlist(names)
  y <- bind_columns(columns, rows, names)
  attributes(y) <- list(dim = dim(y), dimnames = list(NULL, names))
  y
}

check_response_varies <- function(y) {
  if (y[1L] == y[2L] && all(y == rep(y[1L, ], each = nrow(y)))) {
    stop_input(
      "The response ",
      listed(quoted(colnames(y))),
      " is constant, so there is nothing to model.",
      hint = "Check `y`, and the rows that `subset` leaves."
    )
  }
}

stop_without_response <- function() {
  stop_input(
    "`y` is missing.",
    hint = "Give `x` and `y`, or a formula such as `y ~ .` and the data."
  )
}
