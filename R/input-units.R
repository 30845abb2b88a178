# Dates, durations and the units package's quantities count as numbers in their own unit, so new
# rows must have the unit of the training rows. Subtracting times picks a unit by the result's size.

duration_units <- c("secs", "mins", "hours", "days", "weeks")

# The unit as text, or NULL. ffi_special_columns() picks out these same classes.
unit_of <- function(column) {
  if (!is.object(column)) {
    return(NULL)
  }
  unit <- attr(column, "units", exact = TRUE)
  if (inherits(column, "difftime")) {
    unit
  } else if (inherits(column, "units")) {
    paste0("[", paste(c(unit$numerator, sprintf("%s-1", unit$denominator)), collapse = " "), "]")
  } else if (inherits(column, "Date")) {
    "<Date>"
  } else if (inherits(column, "POSIXct")) {
    "<POSIXct>"
  }
}

# By name, the units of those columns that have one.
units_of <- function(columns) unlist(lapply(columns, unit_of))

variable_units <- function(blueprint) {
  units <- lapply(blueprint$shapes, `[[`, "unit")
  unlist(stats::setNames(units, blueprint$variables[blueprint$special]))
}

# A plain number is taken to be in `unit` already.
in_unit <- function(column, unit, name) {
  given <- if (length(unit) == 1L) unit_of(column)
  if (is.null(given) || given == unit) {
    return(column)
  }
  if (!all(c(given, unit) %in% duration_units)) {
    stop_input(
      "Column ",
      quoted(name),
      sprintf(" is in %s, but was in %s in training.", given, unit),
      hint = "Convert it first."
    )
  }
  `units<-`(.difftime(unclass(column), given), unname(unit))
}

in_units <- function(columns, units) {
  for (k in if (!is.null(units)) which_among(names(columns), names(units))) {
    name <- names(columns)[k]
    columns[[k]] <- in_unit(columns[[k]], units[match(name, names(units))], name)
  }
  columns
}

check_same_units <- function(blueprint, other) {
  units <- c(variable_units(blueprint), blueprint$response_units)
  others <- c(variable_units(other), other$response_units)
  differing <- names(units)[which(units != others[names(units)])]
  if (length(differing) > 0L) {
    stop_input(
      "The summaries hold ",
      listed(quoted(differing)),
      " in different units.",
      hint = "Make later ones with `like`."
    )
  }
}
