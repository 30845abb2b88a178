# From predictors to the matrix x, and the blueprint that repeats this on new rows.
#
# A blueprint has `names` (of x's columns, or NULL) and `width`. For a data frame or
# formula it adds the bare `variables`, the `shapes` of those that are no plain vector,
# the `computed` terms, the `order` and `piece_widths` of all these pieces,
# and the `kinds` of x's columns: 0 for a
# plain number, a piece's number for the columns of a matrix, and -1 for the rest.
#
# What a model keeps of a table is duplicated, since data.table changes names and columns in place.

# `bare` indexes the `columns` that enter as they are, `place` orders them among the
# computed terms, and `named` indexes those that a formula names.
frame_predictors <- function(x) {
  structure(
    list(
      columns = x,
      bare = seq_along(x),
      place = seq_along(x),
      rows = .row_names_info(x, 2L),
      row_names = given_row_names(x)
    ),
    class = "briskpls_predictors"
  )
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

variable_shape <- function(column, name, is_named, is_alone, keeps_levels) {
  if (is.factor(column) || is.character(column)) {
    coding <- category_coding(column, name, is_named, keeps_levels)
    return(list(coding = coding, names = colnames(coding)))
  }
  if (!holds_numbers(column)) {
    stop_not_numbers(column, paste("column", quoted(name)))
  }
  if (!is.matrix(column)) {
    return(list(names = name))
  }
  inner <- colnames(column)
  names <- if (is_alone && !is.null(inner)) {
    inner
  } else {
    paste0(name, inner %||% seq_len(ncol(column)))
  }
  list(inner = inner, width = ncol(column), names = names)
}

learn_blueprint <- function(predictors, rows) {
  columns <- pick_columns(predictors$columns, predictors$bare)
  if (!is.null(rows)) {
    check_lengths(columns, predictors$rows)
    columns <- lapply(columns, take_rows, rows)
  }
  variables <- duplicate(names(columns)) %||% character(length(columns))
  special <- which(!.Call(ffi_is_plain, columns))
  is_alone <- length(columns) == 1L && is.null(predictors$computed)
  shapes <- lapply(special, function(k) {
    variable_shape(
      columns[[k]],
      variables[k],
      predictors$bare[k] %in% predictors$named,
      is_alone,
      isTRUE(predictors$keeps_levels)
    )
  })
  blueprint <- list(variables = variables, special = special, shapes = shapes)
  names <- variables
  kinds <- integer(length(variables))
  kinds[special] <- vapply(
    seq_along(special),
    function(k) {
      if (!is.null(shapes[[k]]$coding)) {
        -1L
      } else if (length(shapes[[k]]$names) > 1L) {
        special[k]
      } else {
        0L
      }
    },
    0L
  )
  if (length(special) > 0L || !is.null(predictors$computed)) {
    names <- as.list(variables)
    names[special] <- lapply(shapes, `[[`, "names")
  }
  learnt <- NULL
  if (!is.null(predictors$computed)) {
    learnt <- learn_computed(predictors, rows)
    blueprint$computed <- learnt$computed
    blueprint$order <- order(c(predictors$place, learnt$place))
    names <- c(names, learnt$names)[blueprint$order]
    is_block <- lengths(learnt$names) > 20L
    kinds <- c(kinds, ifelse(is_block, length(kinds) + seq_along(is_block), -1L))[blueprint$order]
  }
  blueprint$kinds <- if (is.list(names)) rep(kinds, lengths(names)) else kinds
  blueprint$piece_widths <- if (is.list(names)) lengths(names)
  blueprint$names <- unlist(names, use.names = FALSE)
  blueprint$width <- length(blueprint$names)
  list(blueprint = blueprint, columns = columns, inputs = learnt$inputs, frame = learnt$frame)
}

check_lengths <- function(columns, rows) {
  for (k in which(lengths(columns) != rows)) {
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

# `columns` holds the bare variables in the blueprint's order, `inputs` those of its computed terms.
encode_columns <- function(blueprint, columns, inputs, rows, argument, env = globalenv()) {
  special <- blueprint$special
  if (argument != "data") {
    special <- union(special, which(!.Call(ffi_is_plain, columns)))
  }
  for (k in special) {
    columns <- unclass(columns)
    check_lengths(columns[k], rows)
    shape <- blueprint$shapes[match(k, blueprint$special)][[1L]]
    columns[[k]] <- encode_variable(columns[[k]], shape, blueprint$variables[k], argument)
  }
  if (!is.null(blueprint$computed)) {
    columns <- c(unclass(columns), encode_computed(blueprint$computed, inputs, env)$blocks)[
      blueprint$order
    ]
  }
  bind_columns(columns, rows, blueprint$names)
}

# x and its blueprint for the given rows (NULL for all). Terms that learn from the
# data, such as poly(), keep their inputs in `relearn`, so that folds can learn them again.
encode_training <- function(predictors, rows) {
  if (!is.null(predictors$matrix)) {
    x <- take_rows(predictors$matrix, rows)
    return(list(x = x, blueprint = list(names = dimnames(x)[[2L]], width = dim(x)[2L])))
  }
  x <- if (is.null(rows) && is.null(predictors$computed)) {
    plain_matrix(predictors$columns, predictors$bare, predictors$rows)
  }
  if (!is.null(x)) {
    names <- dimnames(x)[[2L]]
    blueprint <- list(
      variables = names,
      special = integer(),
      shapes = list(),
      kinds = integer(length(names)),
      names = names,
      width = length(names)
    )
    return(list(x = x, blueprint = blueprint, relearn = NULL, term_frame = NULL))
  }
  learnt <- learn_blueprint(predictors, rows)
  blueprint <- learnt$blueprint
  count <- if (is.null(rows)) predictors$rows else length(rows)
  env <- environment(predictors$computed$formula)
  x <- encode_columns(blueprint, learnt$columns, learnt$inputs, count, "data", env)
  relearn <- if (isTRUE(blueprint$computed$learns)) {
    duplicate(list(
      blueprint = blueprint,
      columns = as.list(learnt$columns),
      inputs = learnt$inputs
    ))
  }
  list(x = x, blueprint = blueprint, relearn = relearn, term_frame = duplicate(learnt$frame))
}
