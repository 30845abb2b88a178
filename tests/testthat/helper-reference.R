# Plain R versions of the methods, written from their definitions and sharing no code with
# the package.

reference_scaler <- function(values, weights, center, scale) {
  values <- as.matrix(values)
  mean <- colSums(values * weights) / sum(weights)
  rows <- length(weights)
  sd <- sqrt(colSums(sweep(values, 2, mean)^2 * weights) / sum(weights) * rows / (rows - 1))
  divisor <- if (isTRUE(scale)) {
    sd
  } else if (identical(scale, "pareto")) {
    sqrt(sd)
  } else {
    sd * 0 + 1
  }
  # Without centring or scaling, a constant column is an intercept, and stays.
  if (center || !isFALSE(scale)) {
    divisor[apply(values, 2, function(column) all(column == column[1]))] <- Inf
  }
  list(center = mean * center, divisor = divisor)
}

reference_standardize <- function(values, scaler) {
  sweep(sweep(as.matrix(values), 2, scaler$center), 2, scaler$divisor, "/")
}

remove_span <- function(vector, span) {
  for (round in 1:2) {
    vector <- vector - span %*% (crossprod(span, vector) / colSums(span^2))
  }
  vector
}

# Re-orthogonalised NIPALS, or de Jong's SIMPLS, on standardised blocks.
reference_components <- function(e, f, ncomp, simpls) {
  w <- p <- basis <- matrix(0, ncol(e), 0)
  scores <- matrix(0, nrow(e), 0)
  q <- matrix(0, ncol(f), 0)
  cross <- crossprod(e, f)
  for (h in seq_len(ncomp)) {
    weight <- if (simpls) {
      svd(remove_span(cross, basis), 1, 0)$u
    } else {
      remove_span(svd(crossprod(e, f), 1, 0)$u, w)
    }
    weight <- weight / sqrt(sum(weight^2))
    score <- remove_span(e %*% weight, scores)
    loading <- crossprod(f, score) / sum(score^2)
    sign <- sign(loading[which.max(abs(loading))])
    w <- cbind(w, sign * weight)
    p <- cbind(p, sign * crossprod(e, score) / sum(score^2))
    q <- cbind(q, sign * loading)
    scores <- cbind(scores, sign * score)
    basis <- cbind(basis, remove_span(p[, h], basis))
    e <- e - tcrossprod(scores[, h], p[, h])
    f <- f - tcrossprod(scores[, h], q[, h])
  }
  list(w = w, p = p, q = q, scores = scores, r = w %*% backsolve(crossprod(p, w), diag(ncomp)))
}

reference_pls <- function(
  x,
  y,
  ncomp,
  center = TRUE,
  scale = TRUE,
  weights = NULL,
  method = "auto"
) {
  if (is.null(weights)) {
    weights <- rep(1, NROW(y))
  }
  x_scaler <- reference_scaler(x, weights, center, scale)
  y_scaler <- reference_scaler(y, weights, center, scale)
  model <- reference_components(
    reference_standardize(x, x_scaler) * sqrt(weights),
    reference_standardize(y, y_scaler) * sqrt(weights),
    ncomp,
    method == "simpls"
  )
  model$standardize <- function(new) reference_standardize(new, x_scaler)
  model$predict <- function(new, h = ncomp) {
    kept <- seq_len(h)
    standard <- model$standardize(new) %*%
      model$r[, kept, drop = FALSE] %*%
      t(model$q[, kept, drop = FALSE])
    unit <- ifelse(is.finite(y_scaler$divisor), y_scaler$divisor, 0)
    unname(sweep(sweep(standard, 2, unit, "*"), 2, y_scaler$center, "+"))
  }
  model
}

# Out-of-fold predictions: rows x responses x counts from 0.
reference_cv <- function(x, y, ncomp, folds, weights = NULL, ..., fitter = reference_pls) {
  y <- as.matrix(y)
  predictions <- array(NA_real_, c(dim(y), ncomp + 1))
  for (fold in unique(folds)) {
    out <- folds == fold
    model <- fitter(
      x[!out, , drop = FALSE],
      y[!out, , drop = FALSE],
      ncomp,
      weights = weights[!out],
      ...
    )
    for (h in 0:ncomp) {
      predictions[out, , h + 1] <- model$predict(x[out, , drop = FALSE], h)
    }
  }
  predictions
}

reference_press <- function(predictions, y, weights = 1) {
  apply(predictions, 3, function(predicted) sum(weights * (predicted - y)^2))
}
