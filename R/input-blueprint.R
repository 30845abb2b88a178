# The blueprint: how x was made, so that it can be made again from new rows.
#
# A blueprint has `names` (of x's columns, or NULL), `width`, and any `response_units`. For a data
# frame or formula it adds the bare `variables`, the `shapes` of the `special` ones, the `computed`
# terms, the `order` and `piece_widths` of all these pieces, and the `kinds` of x's columns: 0 for a
# plain number, a piece's number for the columns of a matrix, and -1 for the rest.
#
# What a model keeps of a table is duplicated, since data.table changes names and columns in place.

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
