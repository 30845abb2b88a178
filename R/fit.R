# The bridge from any fitter's arguments to a model object.

model_format <- 1L

as_scaling <- function(value, name) {
  if (identical(value, "pareto")) {
    return(value)
  }
  if (!isTRUE(value) && !isFALSE(value)) {
    stop_input("`", name, "` must be TRUE, FALSE or \"pareto\", not ", described(value), ".")
  }
  if (value) "unit" else "none"
}

# The checked settings of a model: all that is needed to repeat it on other rows. `given` is
# the fitter's frame, whose arguments have the same names in every fitter.
new_spec <- function(model, method, given, ...) {
  spec <- list(
    model = model,
    method = method,
    ncomp = if (!is.null(given$ncomp)) check_count(given$ncomp, "ncomp"),
    max_ncomp = if (!is.null(given$max_ncomp)) check_count(given$max_ncomp, "max_ncomp"),
    select = check_choice(given$select, "select", selection_rules),
    q2_limit = check_number(given$q2_limit, "q2_limit", below = 1),
    cv = as_scheme(given$cv),
    prep = as_steps(given$prep),
    center = check_flag(given$center, "center"),
    scale = as_scaling(given$scale, "scale"),
    scale_y = as_scaling(given$scale_y, "scale_y"),
    na_action = check_choice(given$na_action, "na_action", c("fail", "omit", "estimate")),
    ...
  )
  if (isTRUE(spec$ncomp > spec$max_ncomp)) {
    stop_input("`ncomp` (", spec$ncomp, ") cannot exceed `max_ncomp` (", spec$max_ncomp, ").")
  }
  spec
}

# Missing cells can only be passed over by classical deflation.
allow_gaps <- function(spec, data) {
  if (isTRUE(data$has_gaps) && !spec$method %in% c("auto", "nipals")) {
    stop_input(
      "`na_action = \"estimate\"` needs NIPALS, which this model does not use.",
      hint = "Use `plsreg()` with its default `method`, or `na_action = \"omit\"`."
    )
  }
  if (isTRUE(data$has_gaps)) {
    spec$method <- "nipals"
  }
  spec
}

# The first split's model, cut to the components that were extracted.
whole_components <- function(run) {
  components <- run$components
  kept <- seq_len(run$extracted[1L])
  q <- nrow(run$means)
  components$y_center <- run$means[seq_len(q)]
  components$y_loadings <- matrix(run$loadings[seq_len(q * length(kept))], q)
  if (length(kept) < length(components$sizes)) {
    for (name in c("rotations", "x_loadings", "x_weights", "scores")) {
      components[name] <- list(components[[name]][, kept, drop = FALSE])
    }
    components[c("sizes", "x_explained")] <- list(
      components$sizes[kept],
      components$x_explained[kept]
    )
    components$exhausted <- TRUE
  }
  components
}

# The slopes on centred x, in its units and y's: predictors x responses.
slopes_at <- function(components, ncomp) {
  loadings <- t(components$y_loadings)
  loadings[seq_len(nrow(loadings)) > ncomp, ] <- 0
  .Call(ffi_affine, components$rotations, NULL, loadings, NULL, runtime()) *
    (components$x_factor %||% 1)
}

# Fits, validates if there is a plan, and chooses the count.
train_model <- function(data, spec, plan, progress = NULL) {
  if (is.null(plan)) {
    run <- fit_splits(
      data,
      spec,
      whole_split(),
      first_range(data, spec, NULL),
      "components",
      progress
    )
    result <- list(run = run, components = whole_components(run))
  } else {
    result <- validate(data, spec, plan, progress)
  }
  components <- result$components
  extracted <- length(components$sizes)
  components$exhausted <- isTRUE(components$exhausted) || extracted >= count_limit(data, spec)
  ncomp <- min(
    spec$ncomp %||% apply_rule(result$validation, spec$select, spec$q2_limit)$ncomp,
    extracted
  )
  fit <- list(
    format = model_format,
    ncomp = ncomp,
    spec = spec,
    components = components,
    slopes = slopes_at(components, ncomp),
    validation = result$validation,
    route = result$run$route,
    rerouted = result$run$rerouted,
    blueprint = data$blueprint,
    prep = result$run$prep %||% data$prep,
    predictors = chain_names(data$prep, data$blueprint),
    responses = dimnames(data$y)[[2L]],
    n = nrow(data$y),
    data = data
  )
  class(fit) <- c(paste0("briskpls_", spec$model), "briskpls")
  fit
}

report_early_stop <- function(fit) {
  asked <- fit$spec$max_ncomp %||% fit$spec$ncomp
  extracted <- length(fit$components$sizes)
  if (is.null(asked) || extracted >= asked) {
    return(invisible())
  }
  reason <- if (extracted == fit$n - fit$spec$center) {
    paste(counted(fit$n, "row"), "allow no more")
  } else if (extracted == length(fit$components$x_factor)) {
    paste("there can be no more than the", counted(extracted, "predictor"))
  } else {
    "the rank of x is used up, or y is fitted as well as x allows"
  }
  inform_user(
    "Stopped at ",
    counted(extracted, "component"),
    " of the ",
    asked,
    " asked for: ",
    reason,
    ". Higher counts repeat that model."
  )
}

# The call as update() needs it, without the environment of a formula passed by value.
stored_call <- function(call, fitter) {
  call[[1L]] <- if (is_call_to(call[[1L]], "::")) call[[1L]] else as.name(fitter)
  for (k in seq_along(call)[-1L]) {
    if (inherits(call[[k]], "formula")) call[[k]] <- without_environment(call[[k]])
  }
  call
}

fit_model <- function(x, y, spec, by_row, subset, call, fitter) {
  predictors <- as_predictors(x)
  scheme <- spec$cv
  if (!is.null(scheme)) {
    by_row <- c(by_row, list(cv = scheme$labels, strata = scheme$strata))
    spec$cv[c("labels", "strata")] <- NULL
  }
  data <- training_data(predictors, y, by_row, subset, spec)
  spec <- allow_gaps(spec, data)
  plan <- NULL
  if (is.null(spec$ncomp) || !is.null(scheme)) {
    if (is.null(scheme)) {
      data <- group_replicates(data, spec)
    }
    plan <- new_plan(spec$cv, data)
  }
  fit <- train_model(data, spec, plan, new_progress("Fitting"))
  fit$call <- stored_call(predictors[["call"]] %||% call, fitter)
  fit$formula <- predictors[["formula"]]
  report_early_stop(fit)
  fit
}

# The training data, for a method that cannot do without it.
training_rows <- function(fit, what) {
  if (is.null(fit$data)) {
    stop_input(what, " needs the training rows, which this model does not hold.")
  }
  fit$data
}

stop_without_response <- function(fitter) {
  stop_input(
    "`y` is missing.",
    hint = paste0("Call `", fitter, "(x, y)` or `", fitter, "(y ~ ., data)`.")
  )
}
