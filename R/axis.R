# The wavelength axis that column names spell, such as "1100", "X1100" or "900 nm".

# A list of `values`, their `unit` and their `rounding`, or NULL if the names are no axis.
axis_from_names <- function(names) {
  pattern <- "^([A-Za-z_]*[._ ]?)(-?[0-9]+(?:\\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)[ ._]?([^0-9.].*)?$"
  if (length(names) < 2L || !all(grepl(pattern, names[1:2], perl = TRUE))) {
    return(NULL)
  }
  values <- suppressWarnings(as.numeric(names))
  unit <- ""
  if (anyNA(values)) {
    part <- function(group) sub(pattern, group, names, perl = TRUE)
    values <- suppressWarnings(as.numeric(part("\\2")))
    unit <- unique(part("\\3"))
    is_numbering <- identical(values, as.double(seq_along(values)))
    if (anyNA(values) || is_numbering || length(unit) > 1L || length(unique(part("\\1"))) > 1L) {
      return(NULL)
    }
  }
  if (is_monotone(values)) list(values = values, unit = unit, rounding = last_digit(values))
}

# The coarsest power of ten, from 1 down to 1e-6, of which the values are all multiples.
last_digit <- function(values) {
  Find(function(digit) all(abs(values / digit - round(values / digit)) < 1e-6), 10^-(0:6))
}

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
  if (!nzchar(axis$unit)) {
    "Wavelength or wavenumber"
  } else {
    paste0(
      if (grepl("cm", axis$unit, fixed = TRUE)) "Wavenumber" else "Wavelength",
      " (",
      axis$unit,
      ")"
    )
  }
}

model_axis <- function(fit) {
  if (is.null(fit$prep)) {
    axis_from_names(fit$predictors)
  } else if (is.null(fit$prep$rest)) {
    fit$prep$axis
  }
}
