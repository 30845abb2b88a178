# Factors and text as columns of x.

# `levels(factor(column))`, without turning a long factor into text.
levels_present <- function(column) {
  if (!is.factor(column)) {
    return(levels(factor(unique(as.vector(column)))))
  }
  levels <- levels(column)
  levels[tabulate(column, length(levels)) > 0L & !is.na(levels)]
}

# The contrast matrix of a category, with a row for each level that occurs, or for every level.
category_coding <- function(column, name, is_named, keeps_levels = FALSE) {
  levels <- levels_present(column)
  is_crowded <- length(levels) > max(4, length(column) / 2)
  is_misread <- function() !is.null(misread_number(as.character(column)))
  is_refused <- if (is.factor(column)) {
    is_crowded && (is_misread() || (!is_named && length(levels) == length(column)))
  } else {
    !is_named || is.matrix(column) || is_misread()
  }
  if (is_refused) {
    stop_text(column, paste("column", quoted(name)))
  }
  levels <- if (keeps_levels) levels(column) else levels
  if (length(levels) < 2L) {
    return(matrix(0, length(levels), 1L, dimnames = list(levels, name)))
  }
  if (!identical(levels, levels(column))) {
    column <- factor(levels, levels, ordered = is.ordered(column))
  }
  coding <- stats::contrasts(column)
  dimnames(coding) <- list(levels, paste0(name, colnames(coding) %||% seq_len(ncol(coding))))
  coding
}

match_levels <- function(column, levels, name, hint = NULL) {
  index <- if (is.factor(column) && !anyNA(levels)) {
    match(levels(column), levels)[column]
  } else {
    match(as.character(column), levels)
  }
  unseen <- if (anyNA(index)) unique(as.character(column)[is.na(index) & !is.na(column)])
  if (length(unseen) > 0L) {
    stop_input(
      "Column ",
      quoted(name),
      " has ",
      listed(quoted(unseen)),
      ", not seen in training.",
      hint = hint %||% paste0("The known levels are ", listed(quoted(levels), 10L), ".")
    )
  }
  index
}
