# The training data: which rows enter, with everything that belongs to them kept aligned.

check_by_row <- function(value, name, n) {
  if (NROW(value) != n || !(is.atomic(value) || is.data.frame(value))) {
    stop_input(
      "`",
      name,
      "` must have one value for each of the ",
      counted(n, "row"),
      ", but has ",
      NROW(value),
      ".",
      hint = "Give it for all rows, before `subset` or missing values remove any."
    )
  }
}

check_complete <- function(value, name, rows) {
  if (anyNA(value)) {
    row <- which.min(stats::complete.cases(value))
    stop_input("`", name, "` is missing in row ", if (is.null(rows)) row else rows[row], ".")
  }
}

subset_rows <- function(subset, n, row_names) {
  if (is.logical(subset)) {
    check_by_row(subset, "subset", n)
    return(which(subset))
  }
  rows <- if (is.character(subset)) match(subset, row_names %||% seq_len(n)) else subset
  is_valid <- is.numeric(rows) &&
    !anyNA(rows) &&
    all(rows == trunc(rows) & abs(rows) <= n) &&
    (all(rows > 0) || all(rows < 0))
  if (!is_valid) {
    stop_input(
      "`subset` must hold row numbers from 1 to ",
      n,
      ", their negatives, row names, or TRUE and FALSE."
    )
  }
  if (anyDuplicated(rows) && all(rows > 0)) {
    stop_input(
      "`subset` names row ",
      rows[anyDuplicated(rows)],
      " twice, which would leak across folds.",
      hint = "Use `weights` to count a row more than once."
    )
  }
  # Leaving out no outliers, as in `subset = -integer(0)`, leaves every row.
  if (length(rows) == 0L) seq_len(n) else seq_len(n)[rows]
}

check_weights <- function(weights, rows) {
  if (is.data.frame(weights) && length(weights) == 1L) {
    weights <- weights[[1L]]
  }
  if (!is.numeric(weights) || NCOL(weights) != 1L) {
    stop_input("`weights` must be a numeric vector, not ", described(weights), ".")
  }
  bad <- which(!is.finite(weights) | weights < 0)
  if (length(bad) > 0L) {
    stop_input(
      "`weights` must be finite and not negative, but row ",
      (rows %||% seq_along(weights))[bad[1L]],
      " has ",
      weights[bad[1L]],
      "."
    )
  }
  as.double(weights)
}

# Whole numbers from 1, in order of first appearance; a data frame's columns count together.
label_codes <- function(labels) {
  if (is.data.frame(labels)) {
    labels <- do.call(paste, unname(lapply(labels, label_codes)))
  }
  match(labels, unique(labels))
}

# Which rows of x to drop for their missing cells; stops where the user must decide, and then
# offers the `other_ways` beside dropping them.
incomplete_rows <- function(x, chain, rows, na_action, other_ways = NULL) {
  gaps <- chain_gaps(chain, x, "x", rows)
  if (na_action == "fail" && any(gaps$exposed > 0 & !gaps$is_empty)) {
    columns <- chain_exposure(chain)$exposed
    missing <- is.na(x[, columns, drop = FALSE]) & !gaps$is_empty
    stop_input(
      "`x` has a missing cell in ",
      cell_label(missing, chain$raw_names, rows, columns),
      " (",
      counted(sum(missing), "cell"),
      " in all).",
      hint = paste0("Use `na_action = \"omit\"` to drop such rows", other_ways, ".")
    )
  }
  gaps$is_empty | (na_action == "omit" & gaps$exposed > 0)
}

ways_to_keep_gaps <- paste(
  ", `na_action = \"estimate\"` to fit over the cells present,",
  "or `prep = prep_impute()` to fill them"
)

stop_all_incomplete <- function(x, chain) {
  columns <- chain_exposure(chain)$exposed
  stop_input(
    "Every row of `x` has a missing cell; ",
    column_label(chain$raw_names, columns[which.max(colSums(is.na(x))[columns])]),
    " has the most.",
    hint = "Leave that column out, or use `na_action = \"estimate\"`."
  )
}

report_dropped <- function(dropped) {
  dropped <- dropped[lengths(dropped) > 0L]
  if (length(dropped) > 0L) {
    causes <- paste0(
      names(dropped),
      " (",
      vapply(
        dropped,
        function(rows) {
          paste(if (length(rows) > 1L) "rows" else "row", listed(rows))
        },
        ""
      ),
      ")"
    )
    inform_user("Dropped ", counted(sum(lengths(dropped)), "row"), ": ", listed(causes), ".")
  }
}

check_enough_rows <- function(count) {
  if (count < 2L) {
    stop_input(
      "A model needs at least 2 complete rows, but there ",
      if (count == 1L) "is 1." else "are 0."
    )
  }
}

# Spreadsheets leave empty columns, which are read as logical. One that a formula names stays.
without_blank_columns <- function(predictors) {
  if (is.null(predictors$columns)) {
    return(predictors)
  }
  blank <- .Call(ffi_blank_columns, predictors$columns, predictors$bare)
  blank <- blank[!predictors$bare[blank] %in% predictors$named]
  if (length(blank) > 0L) {
    names <- names(predictors$columns)[predictors$bare[blank]]
    inform_user("Left out the empty ", listed(paste("column", quoted(names))), ".")
  }
  without_bare(predictors, blank)
}

# x and its blueprint for the given `rows`, which come back as NULL if they are all there are.
encode_rows <- function(predictors, rows) {
  check_enough_rows(if (is.null(rows)) predictors$rows else length(rows))
  if (!is.null(rows) && identical(rows, seq_len(predictors$rows))) {
    rows <- NULL
  }
  encoded <- encode_training(predictors, rows)
  if (encoded$blueprint$width == 0L) {
    stop_input("There are no predictors.")
  }
  encoded$rows <- rows
  encoded
}

# The encoding of `rows[kept]` from that of `rows`. Only plain variables owe nothing to other rows.
keep_encoded_rows <- function(encoded, predictors, rows, kept) {
  if (length(encoded$blueprint$special) > 0L || !is.null(encoded$blueprint$computed)) {
    return(encode_rows(predictors, rows[kept]))
  }
  check_enough_rows(length(kept))
  encoded$x <- take_rows(encoded$x, kept)
  encoded$rows <- rows[kept]
  encoded
}

# x and its blueprint, less the rows that missing values rule out.
usable_rows <- function(predictors, y, rows, spec) {
  dropped <- NULL
  if (!is.finite(sum(y))) {
    rows <- rows %||% seq_len(nrow(y))
    check_not_infinite(y[rows, , drop = FALSE], "y", rows = rows)
    is_missing <- rowSums(is.na(y))[rows] > 0
    dropped <- list("missing response" = rows[is_missing])
    rows <- rows[!is_missing]
  }
  encoded <- encode_rows(predictors, rows)
  if (!all_finite(encoded$x)) {
    filled <- without_blank_columns(predictors)
    if (length(filled$bare) < length(predictors$bare)) {
      encoded <- encode_rows(filled, rows)
    }
    chain <- model_chain(spec$prep, encoded$blueprint)
    drop <- incomplete_rows(encoded$x, chain, rows, spec$na_action, ways_to_keep_gaps)
    if (spec$na_action == "omit" && all(drop) && length(chain_exposure(chain)$exposed) > 0L) {
      stop_all_incomplete(encoded$x, chain)
    }
    if (any(drop)) {
      rows <- rows %||% seq_len(nrow(y))
      dropped <- c(dropped, list("missing predictors" = rows[drop]))
      encoded <- keep_encoded_rows(encoded, filled, rows, which(!drop))
    }
    encoded$has_gaps <- anyNA(encoded$x)
  }
  if (!is.null(dropped)) {
    report_dropped(dropped)
  }
  encoded
}

# `by_row` holds the arguments with a value for each row, such as weights and groups.
# Rows of zero weight take no part; they wait in `unweighted` to be given fitted values.
training_data <- function(predictors, y, by_row, subset, spec) {
  n <- predictors$rows
  if (dim(y)[1L] != n) {
    stop_input("The predictors have ", counted(n, "row"), ", but the response has ", nrow(y), ".")
  }
  for (name in names(by_row)) {
    check_by_row(by_row[[name]], name, n)
  }
  data <- usable_rows(
    predictors,
    y,
    if (!is.null(subset)) subset_rows(subset, n, predictors$row_names),
    spec
  )
  data$given <- n
  aligned <- duplicate(c(list(y = y), by_row))
  aligned$row_names <- predictors$row_names
  data <- c(data, if (is.null(data$rows)) aligned else lapply(aligned, take_rows, data$rows))
  for (name in names(by_row)) {
    check_complete(data[[name]], name, data$rows)
  }
  if (!is.null(data$weights)) {
    data <- set_aside_unweighted(data)
  }
  if (!is.null(data$groups)) {
    data$groups <- label_codes(data$groups)
  }
  check_response_varies(data$y)
  if (is.null(spec$prep)) data else start_prep(data, spec)
}

set_aside_unweighted <- function(data) {
  data$weights <- check_weights(data$weights, data$rows)
  counts <- data$weights > 0
  if (sum(counts) < 2L) {
    stop_input("At least 2 rows must have a positive value in `weights`.")
  }
  if (all(counts)) {
    return(select_rows(data, NULL))
  }
  kept <- select_rows(data, which(counts))
  kept$unweighted <- list(data = select_rows(data, which(!counts)), is_aside = !counts)
  kept
}

# The training data of some rows (NULL for all), with weights that average one.
select_rows <- function(data, rows) {
  if (!is.null(rows)) {
    data$rows <- data$rows %||% seq_len(nrow(data$y))
    for (name in intersect(names(data), row_fields)) {
      data[[name]] <- take_rows(data[[name]], rows)
    }
    data$unweighted <- NULL
    if (!is.null(data$groups)) {
      data$groups <- label_codes(data$groups)
    }
    if (!is.null(data$relearn)) {
      data$relearn$inputs <- lapply(data$relearn$inputs, take_rows, rows)
    }
  }
  if (any(data$weights > 0)) {
    data$weights <- data$weights / max(data$weights)
    data$weights <- data$weights / mean(data$weights)
  }
  data
}

row_fields <- c(
  "x",
  "raw",
  "y",
  "rows",
  "row_names",
  "weights",
  "groups",
  "cv",
  "strata",
  "random",
  "term_frame"
)

# Row names as given, or else the rows' numbers as given if some were left out.
row_labels <- function(data) {
  data[["row_names"]] %||% if (!is.null(data[["rows"]])) as.character(data[["rows"]])
}

# A value for each training row, from one for each of them or for each row as first given.
align_rows <- function(fit, values, name) {
  rows <- fit$data[["rows"]]
  if (is.null(values) || NROW(values) == fit$n) {
    return(values)
  }
  check_by_row(values, name, fit$data$given %||% fit$n)
  take_rows(values, rows)
}

row_weights <- function(data) data$weights %||% rep(1, nrow(data$y))
