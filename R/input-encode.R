# From predictors to the matrix x, and the blueprint that repeats this on new rows.
#
# A blueprint has `names` (of x's columns, or NULL) and `width`. For a data frame or
# formula it adds the bare `variables`, the `shapes` of those that are no plain vector,
# the `computed` terms, the `order` and `piece_widths` of all these pieces,
# and the `kinds` of x's columns: 0 for a
# plain number, a piece's number for the columns of a matrix, and -1 for the rest.
# Any blueprint may have `response_units`, from units_of().
#
# What a model keeps of a table is duplicated, since data.table changes names and columns in place.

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

variable_shape <- function(column, name, rows, is_named, is_alone, keeps_levels) {
  if (is.factor(column) || is.character(column)) {
    coding <- category_coding(take_rows(column, rows), name, is_named, keeps_levels)
    return(list(coding = coding, names = colnames(coding)))
  }
  if (!holds_numbers(column)) {
    stop_not_numbers(column, paste("column", quoted(name)))
  }
  if (!is.matrix(column)) {
    return(c(list(names = name), unit = unit_of(column)))
  }
  inner <- colnames(column)
  names <- if (is_alone && !is.null(inner)) {
    inner
  } else {
    paste0(name, inner %||% seq_len(ncol(column)))
  }
  c(list(inner = inner, width = ncol(column), names = names), unit = unit_of(column))
}

# A blueprint's fields for the bare variables, as the given rows show them.
learn_variables <- function(predictors, rows) {
  columns <- predictors$columns
  bare <- predictors$bare
  variables <- names_at(as.character(names(columns)), bare)
  special <- special_columns(columns, bare)
  if (length(special) == 0L) {
    return(list(variables = variables, special = special, shapes = list()))
  }
  columns <- .subset(columns, bare[special])
  check_lengths(columns, predictors$rows)
  is_named <- bare[special] %in% predictors$named
  is_alone <- length(bare) == 1L && is.null(predictors$computed)
  keeps_levels <- isTRUE(predictors$keeps_levels)
  shapes <- lapply(seq_along(special), function(k) {
    variable_shape(columns[[k]], variables[special[k]], rows, is_named[k], is_alone, keeps_levels)
  })
  list(variables = variables, special = special, shapes = shapes)
}

# Sets computed terms among `count` bare variables: the `order` of all, the terms `sorted` as they
# stand there, and how many variables each of those `follows`.
arrange_terms <- function(count, place) {
  sorted <- order(place)
  follows <- as.integer(pmin(place[sorted], count))
  starts <- c(0L, follows)
  runs <- rbind(c(follows, count) - starts, c(rep(1L, length(place)), 0L))
  order <- sequence.default(runs, rbind(starts + 1L, c(count + sorted, 0L)))
  list(order = order, sorted = sorted, follows = follows)
}

# Adds x's columns to a blueprint, given the `learnt` terms. Plain variables may be very many, so
# only the other pieces are looked at singly.
lay_out_pieces <- function(blueprint, learnt) {
  count <- length(blueprint$variables)
  slots <- blueprint$special
  names <- lapply(blueprint$shapes, `[[`, "names")
  kinds <- slots * (lengths(names) > 1L)
  kinds[lengths(lapply(blueprint$shapes, `[[`, "coding")) > 0L] <- -1L
  if (!is.null(learnt)) {
    terms <- arrange_terms(count, learnt$place)
    blueprint$computed <- learnt$computed
    blueprint$order <- terms$order
    term_names <- lapply(learnt$blocks[terms$sorted], colnames)
    term_slots <- terms$follows + seq_along(term_names)
    slots <- c(slots + findInterval(slots - 1L, terms$follows), term_slots)
    in_x <- order(slots)
    slots <- slots[in_x]
    names <- c(names, term_names)[in_x]
    kinds <- c(kinds, ifelse(lengths(term_names) > 20L, count + terms$sorted, -1L))[in_x]
  }
  pieces <- blueprint$order %||% seq_len(count)
  widths <- lengths(names)
  columns <- sequence.default(widths, slots + cumsum(widths - 1L) - (widths - 1L))
  blueprint$kinds <- integer(length(pieces) + sum(widths - 1L))
  blueprint$kinds[columns] <- rep.int(kinds, widths)
  blueprint$piece_widths <- rep.int(1L, length(pieces))
  blueprint$piece_widths[slots] <- widths
  sources <- if (all(widths == 1L)) pieces else rep.int(pieces, blueprint$piece_widths)
  blueprint$names <- names_at(blueprint$variables, sources)
  blueprint$names[columns] <- unlist(names, use.names = FALSE)
  blueprint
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
