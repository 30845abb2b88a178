# New rows, matched to the training columns and coded as they were.

check_unambiguous <- function(wanted, offered, argument) {
  is_wanted <- match(offered, wanted, 0L) > 0L
  repeated <- if (anyDuplicated(offered[is_wanted])) intersect(wanted, offered[duplicated(offered)])
  if (length(repeated) > 0L) {
    stop_input(
      "`",
      argument,
      "` has more than one column named ",
      listed(quoted(repeated)),
      ".",
      hint = "Make the names unique."
    )
  }
}

# The positions of the wanted names if they stand in order, and nowhere else; otherwise NULL. This
# usual case needs no look at the names' text, which is slow where there are very many.
match_in_order <- function(wanted, offered) {
  if (length(offered) > 2L * length(wanted)) {
    index <- which_among(offered, wanted)
    return(if (identical(offered[index], wanted)) index)
  }
  skipped <- .Call(ffi_names_to_skip, offered, wanted)
  if (!is.null(skipped) && length(which_among(wanted, offered[skipped])) == 0L) {
    numbers_without(length(offered), skipped)
  }
}

# The position of each wanted name. read.csv() turns "1100" into "X1100", so names that
# differ only in that way match too.
match_names <- function(wanted, offered, argument) {
  if (identical(wanted, offered)) {
    return(seq_along(wanted))
  }
  index <- match_in_order(wanted, as.character(offered))
  if (!is.null(index)) {
    return(index)
  }
  if (anyDuplicated(wanted)) {
    stop_input(
      "The model has more than one column named ",
      quoted(wanted[anyDuplicated(wanted)]),
      ", so `",
      argument,
      "` cannot be matched by name.",
      hint = "Give exactly the training columns, in their order."
    )
  }
  check_unambiguous(wanted, offered, argument)
  index <- match(wanted, offered)
  if (anyNA(index)) {
    index[is.na(index)] <- match_repaired(
      wanted[is.na(index)],
      replace(offered, index[!is.na(index)], NA)
    )
  }
  if (anyNA(index)) {
    absent <- wanted[is.na(index)]
    stop_input(
      "`",
      argument,
      "` lacks ",
      if (length(absent) > 1L) "the columns " else "the column ",
      listed(quoted(absent)),
      ".",
      hint = paste0("Columns are matched by name; it has ", listed(quoted(offered)), ".")
    )
  }
  index
}

match_repaired <- function(wanted, offered) {
  only_once <- function(names) replace(names, names %in% names[duplicated(names)], NA)
  repaired <- function(names) only_once(replace(make.names(names), is.na(names), NA))
  index <- match(repaired(wanted), only_once(offered), incomparables = NA)
  ifelse(is.na(index), match(wanted, repaired(offered), incomparables = NA), index)
}

check_width <- function(given, width, argument) {
  if (given != width) {
    stop_input(
      "`",
      argument,
      "` has ",
      counted(given, "column"),
      ", but the model needs ",
      width,
      ".",
      hint = "Without names on both sides, columns are matched by position."
    )
  }
}

# A double matrix with the training columns, from a matrix, a data frame or one row as a vector.
match_matrix <- function(x, names, width, argument) {
  if (is.list(x)) {
    return(match_frame(x, names, width, argument))
  }
  if (is.null(dim(x)) && width > 1L && is.atomic(x) && !is.null(x)) {
    x <- matrix(x, 1L, dimnames = list(NULL, names(x)))
  }
  x <- as_double_matrix(x, argument)
  offered <- dimnames(x)[[2L]]
  if (is.null(names) || is.null(offered)) {
    check_width(ncol(x), width, argument)
  } else if (!identical(names, offered)) {
    x <- x[, match_names(names, offered, argument), drop = FALSE]
  }
  x
}

# The rows of a data frame, or else of one of a list's elements.
table_rows <- function(table, element) {
  if (is.data.frame(table)) .row_names_info(table, 2L) else NROW(.subset2(table, element))
}

match_frame <- function(columns, names, width, argument) {
  if (length(which_among(names(columns), as.character(names[1L]))) == 0L) {
    blocks <- Filter(
      function(column) is.matrix(column) && ncol(column) >= width,
      .subset(columns, special_columns(columns, seq_along(columns)))
    )
    if (length(blocks) == 1L && !any(names %in% names(columns))) {
      return(match_matrix(blocks[[1L]], names, width, argument))
    }
  }
  index <- seq_along(columns)
  if (is.null(names)) {
    check_width(length(columns), width, argument)
  } else {
    index <- match_names(names, names(columns), argument)
  }
  count <- table_rows(columns, index[1L])
  special <- special_columns(columns, index)
  blueprint <- list(names = names, width = width)
  encode_columns(blueprint, columns, index, special, NULL, count, NULL, argument)
}

# Whether `newdata` offers x's own columns, and not the variables that they came from.
offers_coded_columns <- function(blueprint, newdata) {
  if (length(blueprint$special) == 0L) {
    return(is.null(blueprint$computed) && !is.list(newdata))
  }
  is_coded <- any(vapply(blueprint$shapes, function(shape) !is.null(shape$coding), NA))
  if (is_coded || !is.null(blueprint$computed)) {
    return(FALSE)
  }
  if (!is.list(newdata)) {
    return(TRUE)
  }
  is_matrix <- lengths(lapply(blueprint$shapes, `[[`, "width")) > 0L
  matrices <- blueprint$variables[blueprint$special[is_matrix]]
  if (length(matrices) == 0L || length(which_among(names(newdata), matrices)) > 0L) {
    return(FALSE)
  }
  coded <- unlist(lapply(blueprint$shapes[is_matrix], `[[`, "names"))
  any(c(coded, make.names(coded)) %in% names(newdata))
}

encode_new <- function(blueprint, newdata, argument = "newdata") {
  if (is.null(blueprint$variables)) {
    return(match_matrix(newdata, blueprint$names, blueprint$width, argument))
  }
  if (offers_coded_columns(blueprint, newdata)) {
    is_one_block <- length(blueprint$variables) == 1L && length(blueprint$special) == 1L
    names <- if (is_one_block) blueprint$shapes[[1L]]$inner else blueprint$names
    newdata <- in_units(newdata, variable_units(blueprint))
    return(match_matrix(newdata, names, blueprint$width, argument))
  }
  if (!is.list(newdata)) {
    newdata <- as.data.frame(if (is.null(dim(newdata))) t(newdata) else newdata)
  }
  offered <- names(newdata)
  index <- match_names(blueprint$variables, offered, argument)
  needed <- blueprint$computed$inputs
  sources <- if (!is.null(needed)) match_names(needed, offered, argument)
  count <- table_rows(newdata, if (length(index) > 0L) index[1L] else sources[1L])
  special <- special_columns(newdata, index)
  if (length(blueprint$special) > 0L) {
    special <- union(blueprint$special, special)
  }
  terms <- if (!is.null(blueprint$computed)) {
    term_blocks(blueprint$computed, stats::setNames(.subset(newdata, sources), needed))
  }
  encode_columns(blueprint, newdata, index, special, terms, count, NULL, argument)
}
