# What the formula methods of all fitters share.

# The unevaluated arguments of these names in the calling formula method, unless plainly NULL.
row_arguments <- function(...) {
  frame <- parent.frame()
  given <- list()
  for (name in as.vector(substitute(list(...)), "list")[-1L]) {
    if (!is.null(eval(call("substitute", name), frame))) {
      given[[as.character(name)]] <- eval(call("enquo", name), frame)
    }
  }
  given
}

# Their `values`, and the `reserved` columns that they name, which `.` then leaves out.
evaluate_row_arguments <- function(by_row, data) {
  values <- list()
  reserved <- NULL
  for (name in names(by_row)) {
    expr <- rlang::quo_get_expr(by_row[[name]])
    if (is.null(expr)) {
      next
    }
    env <- rlang::quo_get_env(by_row[[name]])
    value <- with_cause(evaluate_in(expr, data, env), "Cannot evaluate `", name, "`.")
    if (inherits(value, "formula")) {
      reserved <- c(reserved, all.vars(value))
      value <- formula_columns(value, data, name)
    } else if (name != "subset" && is.symbol(expr)) {
      reserved <- c(reserved, as.character(expr))
      value <- if (name == "random") random_variables(value, as.character(expr)) else value
    }
    values[name] <- list(value)
  }
  list(values = values, reserved = reserved)
}

check_response_found <- function(formula, data, mentioned) {
  name <- if (is.symbol(formula[[2L]]) && !is.null(data)) as.character(formula[[2L]])
  if (
    length(name) == 1L &&
      !name %in% names(mentioned) &&
      !exists(name, environment(formula) %||% globalenv())
  ) {
    stop_input(
      "`data` lacks the response ",
      quoted(name),
      "; it has ",
      listed(quoted(shortened(names(data), 40L))),
      ".",
      hint = "If those are not its columns, check the file's separator and header row."
    )
  }
}

# Calls a fitter's default method on what a formula describes. `by_row` holds the
# quosures of the arguments that, as in lm(), may name columns of `data`.
fit_formula <- function(fitter, formula, data, by_row, call, ...) {
  if (length(formula) != 3L) {
    stop_input("The formula has no response.", hint = "Write it as `y ~ x`.")
  }
  if (is.matrix(data)) {
    data <- as.data.frame(data)
  }
  if (!is.null(data) && !is.list(data)) {
    stop_input("`data` must be a data frame, not ", described(data), ".")
  }
  by_row <- evaluate_row_arguments(by_row, data)
  values <- by_row$values
  mentioned <- find_columns(data, c(all.vars(formula, unique = FALSE), by_row$reserved))
  check_response_found(formula, data, mentioned)
  env <- environment(formula) %||% globalenv()
  response <- evaluate_response(formula[[2L]], .subset(data, mentioned), env)
  predictors <- formula_predictors(formula, data, mentioned, by_row$reserved)
  predictors$rows <- if (is.data.frame(data)) .row_names_info(data, 2L) else NROW(response[[1L]])
  predictors$row_names <- given_row_names(data)
  predictors$formula <- without_environment(formula)
  predictors$call <- as.call(lapply(call, function(part) {
    if (inherits(part, "formula")) without_environment(part) else part
  }))
  class(predictors) <- "briskpls_predictors"
  run <- function(...) fitter(predictors, response, ...)
  if (length(values) == 0L) run(...) else do.call(run, c(values, list(...)), quote = TRUE)
}

# The columns that a one-sided formula such as `~ batch + site` names, as a data frame.
formula_columns <- function(formula, data, name) {
  terms <- with_cause(stats::terms(formula), "Cannot read `", name, "`.")
  if (length(formula) != 2L || length(labels(terms)) == 0L) {
    stop_input("`", name, "` must be a one-sided formula that names columns, such as `~ batch`.")
  }
  variables <- as.list(attr(terms, "variables"))[-1L]
  columns <- with_cause(
    lapply(variables, evaluate_in, data, environment(formula)),
    "Cannot evaluate `",
    name,
    "`."
  )
  names(columns) <- vapply(variables, function(v) paste(all.vars(v), collapse = ":"), "")
  structure(
    columns,
    class = "data.frame",
    row.names = seq_along(columns[[1L]]),
    crossings = attr(terms, "factors") > 0
  )
}

without_environment <- function(formula) {
  attributes(formula) <- NULL
  formula
}
