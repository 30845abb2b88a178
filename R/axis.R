# The wavelength axis that column names spell, such as "1100", "X1100" or "900 nm".

# `is_wavelength` for each name, and the `axis` that they make up, if any: a list of `values`, their
# `unit` and their `rounding`.
read_axis <- function(names) {
  read <- if (length(names) > 1L) .Call(ffi_read_axis, names)
  is_axis <- !is.null(read$values) && is_monotone(read$values)
  list(is_wavelength = read$is_wavelength, axis = if (is_axis) read[1:3])
}

axis_from_names <- function(names) read_axis(names)$axis

# The even grid that the values would be but for their rounding, or else the values.
unrounded <- function(values, rounding) {
  if (length(values) < 20L) {
    return(values)
  }
  place <- seq_along(values) - (length(values) + 1) / 2
  grid <- mean(values) + place * sum(place * values) / sum(place^2)
  if (all(abs(values - grid) <= 0.6 * rounding)) grid else values
}

# The places after which the axis jumps, as where a range was dropped.
axis_gaps <- function(values) {
  steps <- abs(values[-1L] - values[-length(values)])
  if (length(steps) == 0L || max(steps) <= 5 * min(steps)) {
    return(integer())
  }
  jumps <- which(steps > 5 * pmax.int(c(steps[-1L], 0), c(0, steps[-length(steps)])))
  if (length(jumps) > 0L) jumps[steps[jumps] > 5 * stats::median(steps[steps > 0])] else jumps
}

check_axis <- function(axis) {
  if (!(is.numeric(axis) && length(axis) > 1L && is_monotone(axis))) {
    stop_input("`axis` must be a numeric vector of wavelengths that rise or fall throughout.")
  }
  as.double(axis)
}

# Ties are allowed, since instruments round their wavelengths.
is_monotone <- function(values) {
  all(is.finite(values)) &&
    values[1L] != values[length(values)] &&
    (!is.unsorted(values) || !is.unsorted(-values))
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
