# The wavelength axis that column names spell, such as "1100", "X1100" or "900 nm".

# A list of `values` and `unit`, or NULL if the names are no axis.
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
  if (is_monotone(values)) list(values = values, unit = unit)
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

model_axis <- function(fit) axis_from_names(fit$predictors)
