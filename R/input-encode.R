# From predictors to the matrix x.

# `bare` indexes the `columns` that enter as they are, and `named` those that a formula names. The
# `place` of one of its `computed` terms is the count of bare variables before it, plus a fraction
# that orders the terms.
frame_predictors <- function(x) {
  structure(
    list(
      columns = x,
      bare = seq_along(x),
      rows = .row_names_info(x, 2L),
      row_names = given_row_names(x)
    ),
    class = "briskpls_predictors"
  )
}

# The predictors without the bare variables of these rising numbers.
without_bare <- function(predictors, dropped) {
  if (length(dropped) > 0L) {
    predictors$bare <- predictors$bare[-dropped]
    place <- predictors$computed$place
    if (!is.null(place)) {
      predictors$computed$place <- place - findInterval(place, dropped)
    }
  }
  predictors
}

as_predictors <- function(x, name = "x") {
  if (!is.list(x) || !inherits(x, c("data.frame", "briskpls_predictors"))) {
    matrix <- as_double_matrix(x, name)
    list(matrix = matrix, rows = dim(matrix)[1L], row_names = if (is.matrix(x)) dimnames(x)[[1L]])
  } else if (is.data.frame(x)) {
    frame_predictors(x)
  } else {
    x
  }
}

check_lengths <- function(columns, rows) {
  for (k in seq_along(columns)) {
    if (NROW(columns[[k]]) != rows) {
      has <- counted(NROW(columns[[k]]), "row")
      stop_input("Variable ", quoted(names(columns)[k]), " has ", has, ", not ", rows, ".")
    }
  }
}

encode_variable <- function(column, shape, name, argument) {
  if (!is.null(shape$coding)) {
    return(shape$coding[match_levels(column, rownames(shape$coding), name), , drop = FALSE])
  }
  column <- in_unit(column, shape$unit, name)
  if (is.null(shape$width)) {
    if (!holds_numbers(column) || NCOL(column) != 1L) {
      stop_not_numbers(
        column,
        paste("column", quoted(name)),
        "It held one number for each row in training."
      )
    }
    return(column)
  }
  match_matrix(column, shape$inner, shape$width, paste0(argument, "$", name))
}

# x from a table of `count` rows, or from its `rows`. `index` numbers the blueprint's variables
# among the `columns`; those at its `special` places need coding. `terms` has each term's block.
encode_columns <- function(blueprint, columns, index, special, terms, count, rows, argument) {
  blocks <- list()
  if (length(special) > 0L) {
    shapes <- blueprint$shapes[match(special, blueprint$special)]
    given <- .subset(columns, index[special])
    check_lengths(given, count)
    blocks <- lapply(seq_along(special), function(k) {
      name <- blueprint$variables[special[k]] %||% names(given)[k]
      encode_variable(take_rows(given[[k]], rows), shapes[[k]], name, argument)
    })
    index[special] <- -seq_along(special)
  }
  if (!is.null(terms)) {
    index <- c(index, -length(blocks) - seq_along(terms))[blueprint$order]
  }
  bind_columns(c(blocks, terms), count, blueprint$names, blueprint$width, index, columns, rows)
}

# x and its blueprint for the given rows (NULL for all). Terms that learn from the
# data, such as poly(), keep their inputs in `relearn`, so that folds can learn them again.
encode_training <- function(predictors, rows) {
  if (!is.null(predictors$matrix)) {
    x <- take_rows(predictors$matrix, rows)
    return(list(x = x, blueprint = list(names = dimnames(x)[[2L]], width = dim(x)[2L])))
  }
  blueprint <- learn_variables(predictors, rows)
  learnt <- if (!is.null(predictors$computed)) learn_computed(predictors, rows)
  if (length(blueprint$special) > 0L || !is.null(learnt)) {
    blueprint <- lay_out_pieces(blueprint, learnt)
  } else {
    blueprint$kinds <- integer(length(blueprint$variables))
    blueprint$names <- blueprint$variables
  }
  blueprint$width <- length(blueprint$names)
  x <- encode_columns(
    blueprint,
    predictors$columns,
    predictors$bare,
    blueprint$special,
    learnt$blocks,
    predictors$rows,
    rows,
    "data"
  )
  relearn <- if (isTRUE(blueprint$computed$learns)) {
    list(blueprint = blueprint, inputs = duplicate(learnt$inputs))
  }
  list(x = x, blueprint = blueprint, relearn = relearn, term_frame = duplicate(learnt$frame))
}
