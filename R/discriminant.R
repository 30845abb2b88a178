# From scores to classes and their probabilities.

discriminate <- function(y, weights, held_out, totals, priors) {
  .Call(ffi_discriminate, y, weights, held_out, as.double(totals), priors)
}

# The balanced error rate and its standard error, in the form that the selection rules take.
class_errors <- function(data, held_out) {
  totals <- training_totals(data, held_out$splits)
  counts <- discriminate(data$y, data$weights, held_out, totals, data$classes$priors)
  tested <- rep(counts$tested, each = nrow(counts$wrong))
  present <- rep(colSums(counts$tested > 0), each = nrow(counts$wrong))
  over_classes <- function(values) {
    colSums(aperm(values, c(2L, 1L, 3L)), na.rm = TRUE) / present
  }
  rates <- counts$wrong / tested
  errors <- over_classes(rates)
  list(
    by_response = array(errors, c(nrow(errors), 1L, ncol(errors))),
    spread = sqrt(over_classes(pmax(rates * (1 - rates), 0) / tested * held_out$repeats) / present)
  )
}

held_out_discriminants <- function(fit, ncomp) {
  held_out <- fit$validation$held_out
  held_out <- held_out_part(held_out, held_out$splits, TRUE, ncomp)
  discriminate(
    NULL,
    NULL,
    held_out,
    training_totals(fit$data, held_out$splits),
    fit$classes$priors
  )$discriminants
}

# The discriminants of rows as the engine sees them; NA for a row that cannot be predicted.
new_discriminants <- function(fit, x, ncomp) {
  scores <- unit_scores(fit, x, ncomp)
  whole <- list(
    splits = whole_split(seq_len(nrow(scores))),
    scores = scores,
    loadings = fit$components$y_loadings,
    means = cbind(fit$components$y_center)
  )
  discriminants <- discriminate(NULL, NULL, whole, fit$n, fit$classes$priors)$discriminants
  if (ncomp == 0L) discriminants + 0 * predict_matrix(fit, x, 0L)[, 1L] else discriminants
}

# Of classes that tie to rounding, the first.
likeliest_code <- function(discriminants) {
  max.col((discriminants >= row_maxima(discriminants) - 1e-12) + 0, "first")
}

likeliest_class <- function(fit, discriminants, labels) {
  structure(
    likeliest_code(discriminants),
    levels = fit$classes$levels,
    class = "factor",
    names = labels
  )
}

log_posteriors <- function(discriminants) {
  discriminants <- discriminants - row_maxima(discriminants)
  discriminants - log(rowSums(exp(discriminants)))
}

# How far each row's discriminant for class `codes` lies above its best rival's.
class_margins <- function(discriminants, codes) {
  own <- cbind(seq_len(nrow(discriminants)), codes)
  discriminants[own] - row_maxima(replace(discriminants, own, -.Machine$double.xmax))
}

# The factor on the discriminants that makes the out-of-fold classes likeliest. Half a row,
# wrong by one of the narrower margins, keeps it finite when no row is wrong.
class_sharpness <- function(fit, ncomp) {
  if (identical(fit$calibration$ncomp, ncomp)) {
    return(fit$calibration$sharpness)
  }
  data <- training_rows(fit, "A probability at another count")
  if (ncomp == 0L) {
    return(1)
  }
  fit <- validated(fit)
  discriminants <- held_out_discriminants(fit, ncomp)
  rows <- fit$validation$held_out$splits$test
  codes <- class_codes(data$y)[rows]
  weights <- row_weights(data)[rows] / fit$validation$held_out$repeats
  if (!is.null(fit$classes$priors)) {
    weights <- weights *
      fit$classes$priors[codes] /
      stats::ave(weights, codes, FUN = sum) *
      sum(weights)
  }
  own <- cbind(seq_along(codes), codes)
  usable <- is.finite(discriminants[own])
  narrow <- stats::quantile(
    c(abs(class_margins(discriminants, codes))[usable], 1),
    0.25,
    names = FALSE
  )
  loss <- function(exponent) {
    sharpness <- exp(exponent)
    likelihood <- sum((weights * log_posteriors(discriminants * sharpness)[own])[usable])
    -likelihood - stats::plogis(-min(narrow, 1e3) * sharpness, log.p = TRUE) / 2
  }
  exp(stats::optimize(loss, c(-8, 8), tol = 1e-3)$minimum)
}
