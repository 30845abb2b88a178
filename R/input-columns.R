# Users' columns as numbers: what each kind of column means, and why some are refused.

holds_numbers <- function(column) {
  typeof(column) %in%
    c("double", "integer", "logical") &&
    length(dim(column)) <= 2L &&
    !inherits(column, c("factor", "integer64"))
}

# The places in `index` of those columns that are no plain vector of numbers.
special_columns <- function(columns, index) .Call(ffi_special_columns, columns, index)

# A copy of the names that `index` numbers; "" for numbers past their end.
names_at <- function(names, index) {
  if (identical(index, seq_along(names))) duplicate(names) else .Call(ffi_names_at, names, index)
}

# `which(names %in% wanted)`, and quick for very many names.
which_among <- function(names, wanted) {
  .Call(ffi_which_among, as.character(names), wanted) %||% which(names %in% wanted)
}

# `seq_len(count)` without the rising numbers `omitted`, in one pass.
numbers_without <- function(count, omitted) {
  starts <- c(0L, omitted) + 1L
  sequence.default(c(omitted, count + 1L) - starts, starts)
}

# The positions of the data's columns that have one of these names, under those names.
find_columns <- function(data, names) {
  found <- which_among(names(data), names)
  names(found) <- names(data)[found]
  found
}

# The first column of each of these names that the data has.
pick_by_name <- function(data, names) {
  found <- find_columns(data, names)
  .subset(data, found[match(names, names(found), 0L)])
}

# The `columns` that `index` numbers have `count` rows, of which `rows` are taken. Its negatives
# number `blocks`, which hold just those rows. A lone block of doubles is not copied.
bind_columns <- function(
  blocks,
  count,
  names,
  width = length(names),
  index = -seq_along(blocks),
  columns = list(),
  rows = NULL
) {
  height <- if (is.null(rows)) count else length(rows)
  lone <- if (identical(index, -1L)) blocks[[1L]]
  if (is.double(lone) && identical(dim(lone), c(height, width))) {
    return(lone)
  }
  x <- .Call(ffi_bind_columns, columns, index, count, rows, blocks, width)
  if (is.null(x)) {
    check_lengths(.subset(columns, index[index > 0L]), count)
    stop_input("The variables differ in length; each must have ", counted(height, "row"), ".")
  }
  dimnames(x) <- list(NULL, names)
  x
}

as_double_matrix <- function(x, name) {
  if (is.double(x) && is.matrix(x)) {
    return(x)
  }
  if (is.character(x) && is.matrix(x)) {
    is_text <- colSums(is.na(suppressWarnings(array(as.numeric(x), dim(x)))) & !is.na(x)) > 0
    first <- which.max(is_text)
    stop_text(x[, first], paste0(column_label(colnames(x), first), " of `", name, "`"))
  }
  if (!holds_numbers(x)) {
    stop_input(
      "`",
      name,
      "` must be a numeric matrix or a data frame, not ",
      described(x),
      ".",
      hint = if (isS4(x)) "Convert it with `as.matrix()`."
    )
  }
  bind_columns(list(x), NROW(x), if (is.matrix(x)) colnames(x), NCOL(x))
}

# For text that is mostly numbers, an example of what kept it from being read as such.
misread_number <- function(text) {
  values <- trimws(unique(text[!is.na(text)]))
  values <- values[nzchar(values)]
  looks_numeric <- grepl(
    "^[<>]? ?[-+\u2212]?[.,]?[0-9][0-9.,' \u00a0]*([eE][-+]?[0-9]+)? ?%?$",
    values
  )
  is_measured <- any(grepl("[.,<>]", values[looks_numeric])) || length(values) > length(text) / 2
  if (length(values) > 0L && mean(looks_numeric) >= 0.5 && is_measured) {
    values[which.max(is.na(suppressWarnings(as.numeric(values))))]
  }
}

stop_text <- function(column, label, hint = NULL) {
  text <- as.character(column)
  example <- misread_number(text)
  if (!is.null(example)) {
    stop_input(
      "Numbers in ",
      label,
      " were read as text, such as ",
      quoted(example),
      " in row ",
      match(example, trimws(text)),
      ".",
      hint = paste(
        "Read the file with the right `dec` and `na.strings`, or recode such cells and use",
        "`as.numeric()`."
      )
    )
  }
  stop_input(
    "There is text in ",
    label,
    ", such as ",
    quoted(text[!is.na(text)][1L]),
    ".",
    hint = hint %||%
      paste(
        "Leave out sample IDs (`y ~ . - id` in a formula). Make a category a factor, or name it in",
        "the formula."
      )
  )
}

stop_not_numbers <- function(column, label, hint = NULL) {
  if (is.character(column) || is.factor(column)) {
    stop_text(column, label, hint)
  }
  stop_input(
    "Cannot use ",
    label,
    ", which is <",
    class(column)[1L],
    ">.",
    hint = "Convert it with `as.numeric()` or `as.matrix()`, or leave it out."
  )
}

all_finite <- function(x) .Call(ffi_all_finite, x)

# For each row, the number of missing cells in these columns; Inf where one is infinite.
count_gaps <- function(x, columns) {
  .Call(ffi_measure_rows, x, NULL, NULL, replace(numeric(ncol(x)), columns, 1), "gaps")
}

# Names the first marked cell, in reading order. `rows` and `columns` hold their numbers as given.
cell_label <- function(marked, names, rows = NULL, columns = NULL) {
  row <- which.max(rowSums(marked) > 0)
  column <- which.max(marked[row, ])
  paste0("row ", rows[row] %||% row, ", ", column_label(names, columns[column] %||% column))
}

check_not_infinite <- function(x, name, names = colnames(x), rows = NULL, columns = NULL) {
  infinite <- is.infinite(x)
  if (any(infinite)) {
    stop_input(
      "`",
      name,
      "` has an infinite value in ",
      cell_label(infinite, names, rows, columns),
      ".",
      hint = "Correct it, or set it to NA."
    )
  }
}

# Names that the user gave to the rows, if any.
given_row_names <- function(table) {
  if (is.data.frame(table)) {
    if (.row_names_info(table) > 0L) row.names(table)
  } else if (is.matrix(table)) {
    dimnames(table)[[1L]]
  }
}
