# Computed terms of a formula, such as `log(a)` or `a:b`, coded by R's own model matrix.

term_frame <- function(computed, inputs, env, ...) {
  terms <- computed$terms
  environment(terms) <- env
  with_cause(
    stats::model.frame(terms, c(inputs, computed$constants), na.action = stats::na.pass, ...),
    "Cannot evaluate the formula's terms."
  )
}

# Sets the values that terms such as poly() and scale() learn from these rows.
learn_term_values <- function(computed, inputs, env) {
  attr(computed$terms, "predvars") <- NULL
  frame <- term_frame(computed, inputs, env, drop.unused.levels = TRUE)
  computed$terms <- attr(frame, "terms")
  environment(computed$terms) <- NULL
  list(computed = computed, frame = frame)
}

learn_computed <- function(predictors, rows) {
  formula <- predictors$computed$formula
  terms <- with_cause(stats::terms(formula), "Cannot read the formula.")
  values <- pick_by_name(predictors$columns, all.vars(formula))
  by_row <- vapply(values, NROW, 0) == predictors$rows
  inputs <- lapply(values[by_row], take_rows, rows)
  learnt <- learn_term_values(
    list(terms = terms, constants = values[!by_row]),
    inputs,
    environment(formula)
  )
  computed <- learnt$computed
  is_text <- vapply(learnt$frame, is.character, NA)
  is_category <- is_text | vapply(learnt$frame, is.factor, NA)
  for (name in names(learnt$frame)[is_text]) {
    category_coding(learnt$frame[[name]], name, TRUE)
  }
  computed$inputs <- names(inputs)
  computed$units <- units_of(c(inputs, learnt$frame))
  computed$classes <- attr(computed$terms, "dataClasses")
  computed$levels <- lapply(lapply(.subset(learnt$frame, is_category), as.factor), levels)
  computed$learns <- !identical(attr(computed$terms, "predvars"), attr(terms, "variables"))
  # With its learnt values, a term such as poly() rounds as it will on new rows.
  frame <- if (computed$learns) term_frame(computed, inputs, environment(formula)) else learnt$frame
  coded <- encode_computed(computed, frame)
  computed$contrasts <- coded$contrasts
  list(
    computed = computed,
    inputs = inputs,
    frame = structure(learnt$frame, terms = NULL),
    blocks = coded$blocks,
    place = term_places(terms, predictors$computed)
  )
}

# As in lm(), main effects keep their place in the formula and interactions come last.
term_places <- function(terms, written) {
  sources <- lapply(written$terms, function(term) labels(stats::terms(one_sided(term))))
  place <- rep(written$place, lengths(sources))[match(labels(terms), unlist(sources))]
  ifelse(attr(terms, "order") > 1L | is.na(place), Inf, place)
}

# The model matrix of a term_frame(), as one block for each term.
encode_computed <- function(computed, frame) {
  frame <- in_units(frame, computed$units)
  for (name in names(computed$levels)) {
    levels <- computed$levels[[name]]
    index <- match_levels(frame[[name]], levels, name)
    frame[[name]] <- factor(levels[index], levels, ordered = computed$classes[[name]] == "ordered")
  }
  coded <- with_cause(
    {
      stats::.checkMFClasses(computed$classes, frame)
      stats::model.matrix(attr(frame, "terms"), frame, computed$contrasts)
    },
    "Cannot code the formula's terms."
  )
  term <- attr(coded, "assign")
  blocks <- lapply(seq_len(max(term)), function(k) coded[, term == k, drop = FALSE])
  list(blocks = blocks, contrasts = attr(coded, "contrasts"))
}

term_blocks <- function(computed, inputs) {
  inputs <- in_units(inputs, computed$units)
  encode_computed(computed, term_frame(computed, inputs, globalenv()))$blocks
}

# x, with the computed terms learnt from the rows `train` alone.
relearn_terms <- function(relearn, train, x) {
  blueprint <- relearn$blueprint
  seen <- lapply(relearn$inputs, take_rows, train)
  computed <- learn_term_values(blueprint$computed, seen, globalenv())$computed
  term <- blueprint$order - length(blueprint$variables)
  columns <- which(rep.int(term > 0L, blueprint$piece_widths))
  blocks <- term_blocks(computed, relearn$inputs)[term[term > 0L]]
  x[, columns] <- bind_columns(blocks, nrow(x), NULL, length(columns))
  x
}
