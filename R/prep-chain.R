# A chain of preprocessing steps: made ready for x's columns, learnt from rows, and replayed.

# The columns of x that may hold spectra, going by the variables that they came from.
measured_columns <- function(blueprint) {
  kinds <- blueprint$kinds
  blocks <- unique(kinds[kinds > 0L])
  if (length(blocks) > 1L) {
    stop_input(
      "`prep` cannot tell which of several matrix columns holds the spectra.",
      hint = "Join them with `cbind()`, or treat all but one beforehand with `prep_apply()`."
    )
  }
  columns <- if (length(blocks) == 1L) which(kinds > 0L) else which(kinds == 0L)
  if (length(columns) == 0L) seq_len(blueprint$width) else columns
}

# The `columns` of x that steps work on, and their `axis`: the spectra, where other predictors
# stand beside them.
find_spectra <- function(blueprint) {
  columns <- if (is.null(blueprint$kinds)) seq_len(blueprint$width) else measured_columns(blueprint)
  names <- blueprint$names
  if (length(names) == 0L) {
    return(list(columns = columns))
  }
  if (length(columns) < length(names)) {
    names <- names[columns]
  }
  read <- .Call(ffi_read_axis, names)
  among <- if (is.null(read$axis) && length(names) > 10L && any(read$is_wavelength)) {
    signed_axis_among_names(names) %||% axis_among_names(names)
  }
  if (is.null(among)) {
    list(columns = columns, axis = read$axis)
  } else {
    list(columns = columns[among$columns], axis = among$axis)
  }
}

# A step's `axis` argument, for the columns that reach it; it may also be given for all.
given_axis <- function(step, columns, target) {
  values <- step$axis
  if (length(values) == length(target)) {
    values <- values[match(columns, target)]
  }
  if (length(values) != length(columns)) {
    stop_input(sprintf(
      "`axis` has %d values, but the spectra have %s.",
      length(values),
      counted(length(columns), "column")
    ))
  }
  list(values = values, unit = "")
}

# Readies steps for the columns that a blueprint describes. Columns are numbered as in raw x:
# `rest` bypass the steps, and `kept` come out of the chain.
new_chain <- function(steps, blueprint) {
  spectra <- find_spectra(blueprint)
  target <- columns <- spectra$columns
  axis <- spectra$axis
  # Without an axis, columns count as evenly spaced.
  places <- seq_along(target)
  for (step in steps) {
    if (length(.subset2(step, "axis")) == length(target)) {
      axis <- given_axis(step, columns, target)
      break
    }
  }
  for (k in seq_along(steps)) {
    # `$` on a classed list first looks for a method.
    step <- unclass(steps[[k]])
    if (!is.null(step$axis)) {
      axis <- given_axis(step, columns, target)
    }
    step$columns <- columns
    prepare <- step_methods[[step$kind]]$prepare
    if (!is.null(prepare)) {
      step <- prepare(step, axis %||% list(values = as.double(places)))
    }
    if (!is.null(step$selected)) {
      columns <- columns[step$selected]
      places <- places[step$selected]
      axis <- if (!is.null(axis)) replace(axis, "values", list(axis$values[step$selected]))
    }
    steps[[k]] <- step
  }
  rest <- if (length(target) < blueprint$width) seq_len(blueprint$width)[-target]
  list(
    steps = steps,
    rest = rest,
    kept = if (is.null(rest)) columns else sort(c(rest, columns)),
    raw_names = blueprint$names,
    axis = axis,
    done = 0L
  )
}

# Without steps, a model need not know where the spectra are.
model_chain <- function(steps, blueprint) {
  if (is.null(steps)) {
    return(list(kept = seq_len(blueprint$width), raw_names = blueprint$names))
  }
  new_chain(steps, blueprint)
}

# The raw columns that the chain `reads`, those `exposed`, in which a missing cell is not
# filled in time, and the step that such a cell would spoil, if any.
chain_exposure <- function(chain) {
  columns_at <- function(step) if (is.null(step)) chain$kept else sort(c(chain$rest, step$columns))
  stop <- Find(function(step) step$gaps != "pass", chain$steps)
  list(
    reads = columns_at(Find(function(step) step$kind != "range", chain$steps)),
    exposed = if (identical(stop$gaps, "fill")) as.integer(chain$rest) else columns_at(stop),
    spoilt = if (identical(stop$gaps, "refuse")) stop
  )
}

# Runs the steps numbered `which`, and returns `x` and the `chain`. With `learn`, steps first
# learn from the rows of positive weight.
run_steps <- function(chain, x, which, rows = NULL, learn = FALSE, weights = NULL) {
  bypass <- length(chain$rest) > 0L && length(which) > 0L
  if (bypass) {
    is_rest <- sort(c(chain$rest, chain$steps[[which[1L]]]$columns)) %in% chain$rest
    passed <- x[, is_rest, drop = FALSE]
    x <- x[, !is_rest, drop = FALSE]
  }
  for (k in which) {
    step <- chain$steps[[k]]
    methods <- step_methods[[step$kind]]
    if (learn && step$learns) {
      step <- chain$steps[[k]] <- methods$learn(step, x, weights)
    }
    x <- methods$apply(step, x, list(rows = rows, names = chain$raw_names[step$columns]))
  }
  if (bypass) {
    x <- cbind(passed, x)[,
      order(c(chain$rest, step$columns[step$selected %||% TRUE])),
      drop = FALSE
    ]
  }
  list(x = x, chain = chain)
}

# For each row of raw x, the missing cells that are `exposed` and those that a step would be
# `spoilt` by, and whether the row `is_empty`. Stops if the chain would read an infinite value.
chain_gaps <- function(chain, x, name, rows = NULL) {
  exposure <- chain_exposure(chain)
  reads <- exposure$reads
  read <- count_gaps(x, reads)
  if (any(read == Inf)) {
    check_not_infinite(x[, reads, drop = FALSE], name, chain$raw_names, rows, reads)
  }
  within <- function(columns) if (identical(columns, reads)) read else count_gaps(x, columns)
  list(
    exposed = within(exposure$exposed),
    spoilt = within(exposure$spoilt$columns),
    is_empty = read == length(reads)
  )
}

# Whether missing cells of raw x come out of the chain; stops where they cannot go through it.
check_chain_gaps <- function(chain, x, rows, allowed) {
  if (all_finite(x)) {
    return(FALSE)
  }
  gaps <- chain_gaps(chain, x, "x", rows)
  if (any(if (allowed) gaps$spoilt > 0 else gaps$exposed > 0)) {
    exposure <- chain_exposure(chain)
    refused <- if (allowed) exposure$spoilt$columns else exposure$exposed
    stop_input(
      "`x` has a missing cell in ",
      cell_label(is.na(x[, refused, drop = FALSE]), chain$raw_names, rows, refused),
      if (allowed) paste0(", which this step would spread: ", exposure$spoilt$label),
      ".",
      hint = "Put `prep_impute()` first, or drop such rows."
    )
  }
  any(gaps$exposed > 0)
}

# Runs, once for all folds, the steps before the first one that learns.
start_prep <- function(data, spec) {
  chain <- data$prep <- model_chain(spec$prep, data$blueprint)
  if (!is.null(data$has_gaps)) {
    data$has_gaps <- check_chain_gaps(chain, data$x, data$rows, spec$na_action == "estimate")
  }
  learns <- c(vapply(chain$steps, `[[`, NA, "learns"), TRUE)
  data$prep$done <- if (is.null(data$relearn)) which.max(learns) - 1L else 0L
  if (data$prep$done > 0L) {
    data$raw <- data$x
    data$x <- run_steps(chain, data$x, seq_len(data$prep$done), data$rows)$x
  }
  data
}

steps_left <- function(chain) {
  if (!is.null(chain)) setdiff(seq_along(chain$steps), seq_len(chain$done))
}

# Raw new rows through a learnt chain. A row that is empty, or that a step cannot read, is all NA.
replay_chain <- function(chain, x) {
  if (is.null(chain)) {
    return(x)
  }
  unreadable <- FALSE
  if (!all_finite(x)) {
    gaps <- chain_gaps(chain, x, "newdata")
    unreadable <- gaps$spoilt > 0 | gaps$is_empty
  }
  x <- run_steps(chain, x, seq_along(chain$steps))$x
  if (any(unreadable)) {
    x[unreadable, ] <- NA_real_
  }
  x
}

# What defines a chain, without the numbers derived from it, whose last digits differ between
# machines and releases. A step's order is in its label.
chain_settings <- function(chain) {
  derived <- c("basis", "trend", "reference_amount", "weights", "order")
  chain$steps <- lapply(chain$steps, function(step) {
    step[lengths(step) > 0L & !names(step) %in% derived]
  })
  chain
}

# The names of the columns that come out. Unnamed ones keep their numbers.
chain_names <- function(chain, blueprint) {
  if (is.null(chain) || length(chain$kept) == blueprint$width) {
    blueprint$names
  } else {
    blueprint$names[chain$kept] %||% paste0("x", chain$kept)
  }
}
