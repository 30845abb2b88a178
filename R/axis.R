# The wavelength axis that column names spell, such as "1100", "X1100" or "900 nm".

# The axis that the names make up, if any: a list of `values`, their `unit` and their `rounding`.
axis_from_names <- function(names) if (length(names) > 0L) .Call(ffi_read_axis, names)$axis

# The `columns` whose names are wavelengths, and their `axis`, if they are most of them and
# make up one.
axis_among_names <- function(names) {
  columns <- which(.Call(ffi_read_axis, names)$is_wavelength)
  axis <- if (length(columns) >= max(10, 0.8 * length(names))) axis_from_names(names[columns])
  if (!is.null(axis)) list(columns = columns, axis = axis)
}

# The same for an axis that passes through zero, as chemical shifts do. read.csv() writes "-0.5"
# as "X.0.5", but also a second column without a name as "X.1", far from any wavelength.
signed_axis_among_names <- function(names) {
  dotted <- which(startsWith(names, "X."))
  if (length(dotted) == 0L) {
    return(NULL)
  }
  names[dotted] <- sub(".", "-", names[dotted], fixed = TRUE, useBytes = TRUE)
  found <- axis_among_names(names)
  is_negative <- found$axis$values < 0
  if (any(is_negative) && !any(which(diff(is_negative) != 0) %in% axis_gaps(found$axis$values))) {
    found
  }
}

# The places after which the axis jumps, as where a range was dropped.
axis_gaps <- function(values) .Call(ffi_axis_gaps, as.double(values))

check_axis <- function(axis) {
  if (!(is.numeric(axis) && length(axis) > 1L && .Call(ffi_is_monotone, as.double(axis)))) {
    stop_input("`axis` must be a numeric vector of wavelengths that rise or fall throughout.")
  }
  duplicate(as.double(axis))
}

axis_title <- function(axis) {
  unit <- encodeString(axis$unit)
  if (!nzchar(unit)) {
    return("Wavelength or wavenumber")
  }
  paste0(if (grepl("cm", unit, fixed = TRUE)) "Wavenumber" else "Wavelength", " (", unit, ")")
}

model_axis <- function(fit) {
  if (is.null(fit$prep)) {
    axis_from_names(fit$predictors)
  } else if (is.null(fit$prep$rest)) {
    fit$prep$axis
  }
}
