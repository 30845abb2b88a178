# Reads a formula. Bare variables, and all that `.` stands for, never pass through
# `terms()`, which takes quadratic time and overflows on wide data.

is_call_to <- function(expr, names) {
  is.call(expr) && is.symbol(expr[[1L]]) && any(as.character(expr[[1L]]) == names)
}

# The terms of a sum, left to right, and whether each is added.
signed_terms <- function(expr, added = TRUE) {
  terms <- list()
  signs <- list()
  while (is_call_to(expr, c("+", "-", "("))) {
    is_minus <- is_call_to(expr, "-")
    if (length(expr) == 3L) {
      right <- signed_terms(expr[[3L]], added != is_minus)
      terms[[length(terms) + 1L]] <- right$terms
      signs[[length(signs) + 1L]] <- right$added
    } else {
      added <- added != is_minus
    }
    expr <- expr[[2L]]
  }
  list(terms = do.call(c, c(list(list(expr)), rev(terms))), added = c(added, unlist(rev(signs))))
}

sum_of <- function(terms, added = rep(TRUE, length(terms))) {
  total <- 1
  for (k in seq_along(terms)) {
    total <- call(if (added[k]) "+" else "-", total, terms[[k]])
  }
  total
}

# as.formula() takes ten times as long.
one_sided <- function(rhs, env = NULL) {
  `attributes<-`(call("~", rhs), list(class = "formula", .Environment = env))
}

check_terms <- function(parts) {
  is_constant <- vapply(parts$terms, is.numeric, NA)
  if (any((unlist(parts$terms[is_constant]) == 1) != parts$added[is_constant])) {
    stop_input("The formula cannot drop the intercept.", hint = "Use `center = FALSE`.")
  }
  if (any(vapply(parts$terms, is_call_to, NA, c("offset", "|")))) {
    stop_input(
      "The formula cannot hold `offset()` or `|`.",
      hint = "Subtract an offset from the response. For random factors see `plsreg_mixed()`."
    )
  }
  list(terms = parts$terms[!is_constant], added = parts$added[!is_constant])
}

evaluate_response <- function(expr, data, env) {
  if (is_call_to(expr, "(")) {
    return(evaluate_response(expr[[2L]], data, env))
  }
  if (is_call_to(expr, "+") && length(expr) == 3L) {
    sides <- vapply(as.list(expr)[-1L], deparse1, "")
    stop_input(
      "The response `",
      deparse1(expr),
      "` is ambiguous.",
      hint = paste0(
        "Use `cbind(",
        sides[1L],
        ", ",
        sides[2L],
        ")` for several responses, or `I(",
        deparse1(expr),
        ")` for their sum."
      )
    )
  }
  parts <- if (is_call_to(expr, "cbind")) as.list(expr)[-1L] else list(expr)
  labels <- vapply(parts, function(e) if (is.symbol(e)) as.character(e) else deparse1(e), "")
  if (!is.null(names(parts))) {
    labels <- ifelse(nzchar(names(parts)), names(parts), labels)
  }
  values <- with_cause(
    lapply(parts, evaluate_in, data, env),
    "Cannot evaluate the response `",
    deparse1(expr),
    "`."
  )
  stats::setNames(values, labels)
}

# eval() would first turn every column of the data into a binding.
evaluate_in <- function(expr, data, env) {
  if (!is.language(expr)) {
    return(expr)
  }
  eval(expr, pick_by_name(data, all.vars(expr)), env)
}

# Those of the workspace's variables that have these names.
workspace_variables <- function(names, env) {
  found <- mget(as.character(names), env, inherits = TRUE, ifnotfound = list(NULL))
  found[!vapply(found, function(value) is.null(value) || is.function(value), NA)]
}

# The bare variables' `position`s among the columns, and how many each term adds. `mentioned` holds
# the positions of those that the formula names; `.` is the first `width`, less the `omitted`.
bare_variables <- function(parts, mentioned, width, omitted) {
  is_bare <- vapply(parts$terms, is.symbol, NA)
  names <- vapply(parts$terms[is_bare], as.character, "")
  positions <- as.list(unname(mentioned)[match(names, names(mentioned))])
  # The columns that are not mentioned, maybe very many, share one fate. Position 0 stands for them.
  in_dot <- unname(mentioned)[mentioned <= width & !mentioned %in% omitted]
  positions[names == "."] <- list(c(0L, in_dot))
  unknown <- names[!names %in% c(".", names(mentioned))]
  if (length(unknown) > 0L) {
    stop_input("The formula names ", listed(quoted(unknown)), ", which `data` does not have.")
  }
  if (anyDuplicated(names(mentioned))) {
    check_unambiguous(names, names(mentioned), "data")
  }
  position <- as.integer(unlist(positions))
  term <- rep(which(is_bare), lengths(positions))
  if (length(names) > 1L || !all(parts$added)) {
    kept <- surviving_entries(position, parts$added[term])
    position <- position[kept]
    term <- term[kept]
  }
  counts <- tabulate(term, length(is_bare))
  dot_term <- term[position == 0L]
  if (length(dot_term) > 0L) {
    elsewhere <- in_dot[!in_dot %in% position[term == dot_term]]
    dot <- numbers_without(width, mentioned[mentioned %in% c(omitted, elsewhere)])
    counts[dot_term] <- length(dot)
    position <- if (all(term == dot_term)) {
      dot
    } else {
      c(position[term < dot_term], dot, position[term > dot_term])
    }
  }
  list(position = position, counts = counts, named = unlist(positions[names != "."]))
}

# Where items are added and removed in turn: each one's first entry after its last removal.
surviving_entries <- function(items, is_added) {
  removals <- rev(which(!is_added))
  last_removal <- c(0L, removals)[match(items, items[removals], 0L) + 1L]
  kept <- which(seq_along(items) > last_removal)
  kept[!duplicated(items[kept])]
}

# The predictors that a formula describes; see frame_predictors() for the fields. `mentioned`
# is from find_columns(), and `.` leaves out the `reserved` names.
formula_predictors <- function(formula, data, mentioned, reserved) {
  env <- environment(formula) %||% globalenv()
  parts <- check_terms(signed_terms(formula[[3L]]))
  named <- unique(unlist(lapply(parts$terms, all.vars)))
  responses <- all.vars(formula[[2L]])
  if ("." %in% named && is.null(data)) {
    stop_input("A formula with `.` needs `data`.")
  }
  width <- length(names(data))
  omitted <- mentioned[names(mentioned) %in% c(responses, reserved)]
  columns <- data %||% list()
  found <- workspace_variables(named[!named %in% c(".", names(mentioned))], env)
  if (length(found) > 0L) {
    mentioned <- c(mentioned, stats::setNames(length(columns) + seq_along(found), names(found)))
    columns <- c(unclass(columns), found)
  }
  bare <- bare_variables(parts, mentioned, width, omitted)
  own <- mentioned[names(mentioned) == responses[1L]]
  if (is.symbol(formula[[2L]]) && any(own %in% bare$named) && any(own %in% bare$position)) {
    stop_input("The response ", quoted(responses), " is also a predictor.")
  }
  predictors <- list(columns = columns, bare = bare$position, named = bare$named)
  if (all(vapply(parts$terms, is.symbol, NA))) {
    predictors
  } else {
    add_computed_terms(predictors, parts, bare$counts, numbers_without(width, omitted), env)
  }
}

# Hands `terms()` the calls, and the bare variables that their coding depends on.
add_computed_terms <- function(predictors, parts, bare_counts, dot, env) {
  names <- names(predictors$columns)
  is_call <- !vapply(parts$terms, is.symbol, NA)
  calls <- parts$terms[is_call]
  if ("." %in% unlist(lapply(calls, all.vars))) {
    if (length(dot) > 1000L) {
      stop_input("`.` can stand for at most 1,000 columns inside an interaction or a function.")
    }
    everything <- list(. = call("(", sum_of(lapply(names[dot], as.name))))
    calls <- lapply(calls, function(term) do.call(substitute, list(term, everything)))
    for (k in dot[vapply(.subset(predictors$columns, dot), is.character, NA)]) {
      category_coding(predictors$columns[[k]], names[k], k %in% predictors$named)
    }
  }
  crossed <- calls[vapply(calls, is_call_to, NA, c(":", "*", "^", "/", "%in%"))]
  crossed <- as.character(unlist(lapply(crossed, all.vars)))
  in_crossings <- which_among(names, crossed)
  shared <- if (length(in_crossings) > 0L) which(predictors$bare %in% in_crossings)
  terms <- c(lapply(names[predictors$bare[shared]], as.name), calls)
  follows <- c(shared, cumsum(bare_counts)[is_call])
  removed <- parts$terms[!is_call & !parts$added]
  removed <- removed[vapply(removed, as.character, "") %in% crossed]
  added <- c(rep(TRUE, length(shared)), parts$added[is_call])
  sorted <- order(follows)
  rhs <- sum_of(c(terms[sorted], removed), c(added[sorted], logical(length(removed))))
  predictors$computed <- list(
    formula = one_sided(rhs, env),
    terms = terms,
    place = follows + order(sorted) / (length(terms) + 1)
  )
  without_bare(predictors, shared)
}
