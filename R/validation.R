# Cross-validation: errors by count, and the choice of a count.

selection_rules <- c("min", "one_se", "q2", "q2_any", "q2_residual")

# The weight of each response's squared errors in a pooled figure.
response_pooling <- function(components) {
  if (length(components$y_factor) == 1L) 1 else components$y_factor^2
}

sum_errors <- function(data, held_out, pooling, spread = FALSE) {
  .Call(ffi_errors, data$y, data$weights, held_out, pooling, spread)
}

# Residual sums of squares of the fit to all rows, over `rows`: counts x responses x 1.
training_ss <- function(data, components, rows = NULL) {
  whole <- list(
    splits = whole_split(rows %||% seq_len(nrow(data$y))),
    repeats = 1L,
    scores = take_rows(components$scores, rows),
    loadings = components$y_loadings,
    means = components$y_center,
    offsets = take_rows(components$offsets, rows)
  )
  sum_errors(data, whole, response_pooling(components))$by_response
}

# The rows that a plan predicts, or NULL for all.
predicted_rows <- function(plan) if (plan$forward) plan$splits$test

new_validation <- function(data, spec, plan, held_out, ss, pooling, spread = TRUE) {
  errors <- sum_errors(data, held_out, pooling, spread)
  # Forward folds measure against the mean of the past, as that is all that they know.
  if (plan$forward) {
    ss[1L, , ] <- errors$by_response[1L, , ]
  }
  validation <- list(plan = plan, held_out = held_out, errors = errors, ss = ss, pooling = pooling)
  validation$class_errors <- if (spec$model == "class") class_errors(data, held_out)
  validation
}

# Q2, Q2h and the count kept, for each variant of y. `most` caps each variant's count.
apply_rule <- function(validation, rule, limit, most = nrow(validation$ss) - 1L) {
  is_residual <- rule == "q2_residual"
  if (!is.null(validation$class_errors) && !startsWith(rule, "q2")) {
    errors <- validation$class_errors
    validation <- list(errors = errors, ss = errors$by_response, pooling = rep(1, length(most)))
  }
  .Call(
    ffi_criterion,
    if (is_residual) validation$residual else validation$errors,
    validation$ss,
    validation$pooling,
    if (is_residual) "q2" else rule,
    limit,
    as.integer(most)
  )
}

residual_errors <- function(data, spec, components, plan) {
  refuse_models(list(spec = spec), "The residual form of Q2h", "mixed")
  x <- learn_x(data, spec, whole_split())$x
  if (spec$model == "kernel") {
    features <- kernel_features(x, data, spec, components)
    x <- features$x
    components <- features$components
  }
  errors <- .Call(
    ffi_residual_press,
    x,
    data$y,
    data$weights,
    components,
    plan$splits,
    plan$repeats,
    spec
  )
  check_status(errors$status)
  errors
}

# The most components that the data allow, and that the smallest training set of a plan does.
count_limit <- function(data, spec, plan = NULL) {
  rows <- dim(data$y)[1L] - if (is.null(plan)) 0L else max(plan$splits$omit_sizes)
  columns <- if (is.null(data$prep)) dim(data$x)[2L] else length(data$prep$kept)
  max(1L, min(rows - spec$center, if (spec$model != "kernel") columns))
}

first_range <- function(data, spec, plan) {
  asked <- spec$max_ncomp %||% spec$ncomp
  if (is.null(asked)) {
    min(max(20L, data$first_range), count_limit(data, spec, plan))
  } else {
    min(asked, count_limit(data, spec))
  }
}

# The next range to try for each variant of y, or NA where the least error is settled.
next_range <- function(validation, extracted, top, data, spec, plan) {
  limit <- count_limit(data, spec, plan)
  if (!is.null(spec$max_ncomp %||% spec$ncomp) || top >= limit) {
    return(rep(NA_integer_, length(extracted)))
  }
  least <- apply_rule(validation, "min", spec$q2_limit, extracted)$ncomp
  ifelse(extracted == top & least > 0.75 * top, min(2L * top, limit), NA_integer_)
}

# The components and validation of a run whose first split is all rows.
validate_run <- function(run, data, spec, plan) {
  components <- whole_components(run)
  held_out <- held_out_part(run, plan$splits, -1L, length(components$sizes), plan$repeats)
  ss <- training_ss(data, components, predicted_rows(plan))
  validation <- new_validation(data, spec, plan, held_out, ss, response_pooling(components))
  list(run = run, components = components, validation = validation)
}

# The fit to all rows and its folds, in step, over wider ranges until the least error is settled.
validate <- function(data, spec, plan, progress) {
  result <- NULL
  widen <- function(run) {
    result <<- validate_run(run, data, spec, plan)
    extracted <- length(result$components$sizes)
    next_range(result$validation, extracted, ncol(run$scores), data, spec, plan)
  }
  splits <- join_splits(whole_split(), plan$splits)
  fit_splits(data, spec, splits, first_range(data, spec, plan), "components", progress, widen)
  if (spec$select == "q2_residual") {
    result$validation$residual <- residual_errors(data, spec, result$components, plan)
  }
  result
}

# The model with validation: its own, or else that of the default folds.
validated <- function(fit) {
  if (!is.null(fit$validation)) {
    return(fit)
  }
  spec <- fit$spec
  spec$max_ncomp <- length(fit$components$sizes)
  fit$data <- group_replicates(training_rows(fit, "Validation"), spec)
  result <- fit_by_model(fit$data, spec, new_plan(NULL, fit$data), new_progress("Validating"))
  fit$validation <- result$validation
  fit$spec$estimates <- result$spec$estimates
  fit
}

with_residual_errors <- function(fit) {
  fit <- validated(fit)
  fit$validation$residual <- fit$validation$residual %||%
    residual_errors(
      training_rows(fit, "The residual form of Q2h"),
      fit$spec,
      fit$components,
      fit$validation$plan
    )
  fit
}

group_replicates <- function(data, spec) {
  if (is.null(data$groups)) {
    find <- if (spec$model == "class") find_class_replicates else find_replicates
    data$groups <- find(data$x, data$y, spec$scale)
    data$found_replicates <- !is.null(data$groups)
  }
  data
}
