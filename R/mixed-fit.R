# Fits PLS under the covariance V = W^-1 + Z L L' Z' of random factors, where L holds each
# factor's standard deviation as a ratio to the noise.
#
# With U = (L'Z'WZL + I)^-1 L'Z'W X, the rows X - ZLU with weights W and the rows U with weight
# one have the cross-product X'V^-1 X. So the ordinary engine fits them, and a held-out row of
# X - ZLU is what predicts that row, given the training rows of its groups.

most_rounds <- 4L

# `levels` numbers each row's levels through all terms, and `terms` gives each level's term.
random_design <- function(random) {
  counts <- vapply(random, nlevels, 0L)
  levels <- vapply(random, as.integer, integer(nrow(random))) +
    rep(cumsum(counts) - counts, each = nrow(random))
  list(levels = levels, terms = rep(seq_along(counts), counts))
}

# Returns a function that whitens a matrix with given scales.
new_whitener <- function(design, weights, ratios) {
  ratios <- ratios[design$terms]
  n <- length(weights)
  weighted <- Matrix::sparseMatrix(
    c(design$levels),
    c(row(design$levels)),
    x = ratios[design$levels] * sqrt(weights),
    dims = c(length(ratios), n)
  )
  system <- Matrix::Cholesky(Matrix::tcrossprod(weighted), Imult = 1)
  solve_for <- function(x, scales) {
    sums <- .Call(ffi_sum_by_level, x, scales, design, weights)
    as.matrix(Matrix::solve(system, sums * ratios, system = "A"))
  }
  ones <- solve_for(matrix(1, n), list(center = 0, factor = 1))
  mean_weights <- weights * c(1 - sum_over_terms(ones * ratios, design$levels))
  function(x, scales) {
    scales$center <- summarize_columns(x, mean_weights, "mean")
    extra <- solve_for(x, scales)
    scales$effects <- extra * ratios
    scales$rows <- .Call(
      ffi_remove_level_effects,
      x,
      scales,
      design,
      scales$effects,
      extra
    )
    scales
  }
}

run_whitened <- function(x, data, spec, split, ncomp, want, ratios) {
  weights <- split_weights(data, split)
  design <- random_design(data$random)
  whiten <- new_whitener(design, weights, ratios)
  x <- whiten(x, column_scales(x, weights, spec))
  y <- whiten(data$y, list(center = 0, factor = 1))
  whitened <- list(y = y$rows, weights = c(weights, rep(1, length(design$terms))))
  plain <- list(method = "auto", center = FALSE, scale = "none", scale_y = "none")
  run <- run_engine(x$rows, whitened, plain, whole_split(split$test), ncomp, want, NULL)
  offsets <- sum_over_terms(y$effects, design$levels)
  run$means[] <- y$center
  run$offsets <- offsets[split$test, , drop = FALSE]
  if (want == "coefficients") {
    slopes <- run$coefficients[-1L] * x$factor
    run$coefficients[] <- c(y$center - sum(slopes * x$center), slopes)
  } else if (want == "components") {
    run$components[c("x_center", "x_factor", "x_sd", "offsets")] <- list(
      x$center,
      x$factor,
      x$sd,
      offsets
    )
    run$components$scores <- run$components$scores[seq_along(weights), , drop = FALSE]
    run$components$y_sd <- column_scales(data$y, weights, spec)$sd
    run$mixed <- list(level_scores = x$effects %*% run$components$rotations, level_y = y$effects)
  }
  run
}

run_mixed_split <- function(x, data, spec, split, ncomp, want, progress) {
  estimate <- Find(function(estimate) identical(estimate$omit, split$omit), spec$estimates)
  run <- run_whitened(x, data, spec, split, ncomp, want, estimate$ratios)
  run$mixed <- c(
    run$mixed,
    estimate[c("ratios", "noise")],
    list(levels = lapply(data$random, levels))
  )
  run
}

# Returns a function that gives the REML `ratios` and `noise` for y on some scores. lme4 sees
# only names of our own making.
new_reml <- function(data, weights) {
  rows <- weights > 0
  frame <- stats::setNames(data$random[rows, , drop = FALSE], paste0("g", seq_along(data$random)))
  terms <- names(frame)
  unit <- max(stats::sd(data$y[rows]), .Machine$double.xmin)
  frame$y <- (data$y[rows] - mean(data$y[rows])) / unit
  checks <- lme4::lmerControl(
    check.nobs.vs.nlev = "ignore",
    check.nlev.gtr.1 = "ignore",
    check.nobs.vs.nRE = "ignore"
  )
  formula <- stats::reformulate(sprintf("(1 | %s)", terms), "y")
  model <- do.call(lme4::lFormula, list(formula, frame, weights = weights[rows], control = checks))
  place <- match(terms, names(model$reTrms$cnms))
  function(scores, ratios) {
    fixed <- qr(cbind(1, scores[rows, , drop = FALSE]))
    fixed <- qr.Q(fixed)[, seq_len(fixed$rank), drop = FALSE]
    deviance <- lme4::mkLmerDevfun(model$fr, fixed, model$reTrms)
    best <- with_cause(
      lme4::optimizeLmer(
        deviance,
        start = pmax(ratios, 0.1)[order(place)],
        calc.derivs = FALSE,
        restart_edge = FALSE
      ),
      "REML failed; y may be fitted exactly."
    )
    deviance(best$par)
    state <- environment(deviance)
    squares <- state$resp$wrss() + state$pp$sqrL(1)
    list(
      ratios = pmin(unname(best$par[place]), 1e4),
      noise = unit * sqrt(squares / (sum(rows) - ncol(fixed)))
    )
  }
}

# One split's variances with `count` components, starting from an earlier estimate.
estimate_variances <- function(data, spec, split, count, estimate) {
  weights <- split_weights(data, split)
  reml <- new_reml(data, weights)
  count <- min(count, sum(weights > 0) - 2L - length(data$random))
  if (count <= 0L || is.null(estimate)) {
    estimate <- reml(matrix(0, length(weights), 0L), rep(1, length(data$random)))
  }
  x <- if (count > 0L) learn_x(data, spec, split)$x
  for (round in seq_len(if (count > 0L) most_rounds else 0L)) {
    before <- estimate$ratios
    components <- whole_components(run_whitened(x, data, spec, split, count, "components", before))
    estimate <- reml(
      affine(x, components$x_center, components$rotations * components$x_factor),
      before
    )
    if (all(abs(estimate$ratios - before) <= 0.02 * pmax(before, 0.1))) {
      break
    }
  }
  c(estimate, list(omit = split$omit))
}

# The same for the fit to all rows and then each fold.
estimate_splits <- function(data, spec, plan, count, progress = NULL) {
  splits <- join_splits(whole_split(), plan$splits)
  total <- length(splits$test_sizes)
  lapply(seq_len(total), function(index) {
    estimate <- estimate_variances(
      data,
      spec,
      split_at(splits, index),
      count,
      spec$estimates[[index]]
    )
    if (!is.null(progress)) {
      progress(index / total)
    }
    estimate
  })
}

fit_mixed <- function(data, spec, plan, progress) {
  count <- 0L
  spec$estimates <- NULL
  spec$estimates <- data$null_estimates %||%
    estimate_splits(data, spec, plan, 0L, progress_step(progress, 1L, 3L))
  result <- if (is.null(spec$ncomp)) {
    fit_components(data, spec, plan, NULL)
  } else {
    list(ncomp = spec$ncomp)
  }
  for (pass in 2:4) {
    if (result$ncomp == count && !is.null(result$run)) {
      break
    }
    count <- result$ncomp
    # The last pass only brings the fit to all rows to the count kept.
    revised <- estimate_splits(
      data,
      spec,
      if (pass < 4L) plan,
      count,
      progress_step(progress, min(pass, 3L), 3L)
    )
    spec$estimates[seq_along(revised)] <- revised
    result <- fit_components(data, spec, plan, NULL)
    count <- if (is.null(spec$ncomp)) count else result$ncomp
  }
  if (!is.null(plan)) {
    result$validation$known_shares <- known_shares(data, plan$splits)
  }
  result
}

# For each factor, the share of held-out rows whose level their fold has trained on.
known_shares <- function(data, splits) {
  known <- lapply(seq_along(splits$test_sizes), function(index) {
    split <- split_at(splits, index)
    vapply(data$random, function(levels) sum(levels[split$test] %in% levels[-split$omit]), 0)
  })
  Reduce(`+`, known) / length(splits$test)
}
