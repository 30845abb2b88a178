# The bridge from any fitter's arguments to a model object.

model_format <- 1L

fitters <- c(
  pls = "plsreg",
  pcr = "pcreg",
  kernel = "plsreg_kernel",
  mixed = "plsreg_mixed",
  class = "plsclass"
)

model_classes <- stats::setNames(paste0("briskpls_", names(fitters)), names(fitters))

pls_methods <- c("auto", "nipals", "simpls")

# The power of its standard deviation that each scaling divides a column by.
scaling_powers <- c(none = 0, unit = 1, pareto = 0.5)

as_scaling <- function(value, name) {
  if (is.logical(value) && length(value) == 1L && !is.na(value)) {
    return(if (value) "unit" else "none")
  }
  if (!identical(value, "pareto")) {
    stop_input("`", name, "` must be TRUE, FALSE or \"pareto\", not ", described(value), ".")
  }
  value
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
    cv = if (!is.null(given$cv)) as_scheme(given$cv),
    prep = if (!is.null(given$prep)) as_steps(given$prep),
    center = switch(model, class = , mixed = TRUE, check_flag(given$center, "center")),
    scale = as_scaling(given$scale, "scale"),
    scale_y = as_scaling(if (model == "mixed") given$scale else given$scale_y, "scale_y"),
    na_action = check_choice(given$na_action, "na_action", c("fail", "omit", "estimate")),
    ...
  )
  if (any(spec$ncomp > spec$max_ncomp)) {
    stop_input("`ncomp` (", spec$ncomp, ") cannot exceed `max_ncomp` (", spec$max_ncomp, ").")
  }
  spec
}

# Missing cells can only be passed over by classical deflation.
allow_gaps <- function(spec, data) {
  if (!any(data$has_gaps)) {
    return(spec)
  }
  if (!(spec$method %in% c("auto", "nipals") && spec$model %in% c("pls", "class"))) {
    stop_input(
      "`na_action = \"estimate\"` needs NIPALS, which this model does not use.",
      hint = "Use `prep = prep_impute()`, `na_action = \"omit\"`, or the defaults of `plsreg()`."
    )
  }
  spec$method <- "nipals"
  spec
}

# The first split's model, cut to the components that were extracted.
whole_components <- function(run) {
  components <- run$components
  kept <- seq_len(run$extracted[1L])
  q <- dim(run$means)[1L]
  components$y_center <- run$means[seq_len(q)]
  components$y_loadings <- `dim<-`(run$loadings[seq_len(q * length(kept))], c(q, length(kept)))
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
slopes_at <- function(components, ncomp) .Call(ffi_slopes, components, ncomp)

# Fits, validates if there is a plan, and chooses the count.
fit_components <- function(data, spec, plan, progress) {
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
  wanted <- spec$ncomp %||% apply_rule(result$validation, spec$select, spec$q2_limit)$ncomp
  result$ncomp <- min(wanted, length(result$components$sizes))
  result$spec <- spec
  result
}

# The same, with whatever else the model tunes; its `spec` records that.
fit_by_model <- function(data, spec, plan, progress) {
  switch(spec$model, kernel = fit_kernel, mixed = fit_mixed, fit_components)(
    data,
    spec,
    plan,
    progress
  )
}

needs_folds <- function(spec) is.null(spec$ncomp) || length(kernel_candidates(spec)) > 1L

train_model <- function(data, spec, plan, progress = NULL) {
  result <- fit_by_model(data, spec, plan, progress)
  components <- result$components
  components$exhausted <- any(components$exhausted) ||
    length(components$sizes) >= count_limit(data, spec)
  fit <- list(
    format = model_format,
    ncomp = result$ncomp,
    spec = result$spec,
    components = components,
    slopes = slopes_at(components, result$ncomp),
    validation = result$validation,
    route = result$run$route,
    rerouted = result$run$rerouted,
    blueprint = data$blueprint,
    prep = result$run$prep %||% data$prep,
    kernel = result$run$kernel,
    mixed = result$run$mixed,
    classes = data$classes,
    predictors = chain_names(data$prep, data$blueprint),
    responses = dimnames(data$y)[[2L]],
    n = dim(data$y)[1L],
    data = data
  )
  class(fit) <- c(model_classes[[spec$model]], "briskpls")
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

# The call as update() needs it: to the generic, not to a method.
stored_call <- function(call, fitter) {
  call[[1L]] <- if (is.call(call[[1L]]) && is_call_to(call[[1L]], "::")) {
    call[[1L]]
  } else {
    as.name(fitter)
  }
  call
}

# `given` is the fitter's frame, `by_row` holds its own values for each row, and `adapt` makes
# its own checks and changes to the training data.
fit_model <- function(x, y, spec, given, call, by_row = NULL, adapt = identity) {
  predictors <- as_predictors(x)
  scheme <- spec$cv
  by_row <- c(list(), by_row)
  by_row$groups <- given$groups
  by_row$weights <- given$weights
  by_row$cv <- scheme$labels
  by_row$strata <- scheme$strata
  if (!is.null(scheme)) {
    spec$cv[c("labels", "strata")] <- NULL
  }
  data <- adapt(training_data(predictors, y, by_row, given$subset, spec))
  data$blueprint$response_units <- response_units(given$y)
  spec <- allow_gaps(spec, data)
  plan <- NULL
  if (!is.null(scheme) || needs_folds(spec)) {
    if (is.null(scheme)) {
      data <- group_replicates(data, spec)
    }
    plan <- new_plan(spec$cv, data)
  }
  fit <- train_model(data, spec, plan, new_progress("Fitting"))
  fit$call <- stored_call(predictors[["call"]] %||% call, fitters[[spec$model]])
  fit$formula <- predictors[["formula"]]
  report_early_stop(fit)
  fit
}

# The training data, for a method that cannot do without it.
training_rows <- function(fit, what) fit$data %||% stop_without_rows(what)

stop_without_rows <- function(what) {
  stop_input(what, " needs the training rows, which a slimmed or chunked model does not hold.")
}


# Stops if a method has no meaning for this kind of model.
refuse_models <- function(fit, what, models) {
  if (any(fit$spec$model == models)) {
    reasons <- c(
      kernel = "which is not linear in the predictors",
      mixed = "whose rows are not independent",
      pcr = "whose components do not depend on y",
      class = "which predicts classes"
    )
    stop_input(
      what,
      " has no meaning for ",
      model_titles[[fit$spec$model]],
      ", ",
      reasons[[fit$spec$model]],
      "."
    )
  }
  fit
}
