# Prediction intervals, from the out-of-fold errors of the training rows.

# The standard error of a prediction, in those of a row at the centre.
error_inflation <- function(scores) sqrt(1 + row_squares(scores))

held_out_scores <- function(held_out, ncomp) {
  scores <- held_out$scores
  dim(scores) <- dim(scores)[1:2]
  first_columns(scores, ncomp)
}

# The absolute out-of-fold `errors` over their inflation, their `weights`, and how many
# independent `units` they come from.
error_sample <- function(fit, ncomp) {
  fit <- validated(fit)
  held_out <- fit$validation$held_out
  rows <- held_out$splits$test
  errors <- abs(fit$data$y[rows, , drop = FALSE] - held_out_predictions(held_out, ncomp))
  list(
    errors = errors / error_inflation(held_out_scores(held_out, ncomp)),
    weights = row_weights(fit$data)[rows],
    units = predicted_units(fit)
  )
}

# The conformal quantile for each response. Where the sample is too small to hold it, the
# normal theory's limit takes over from the largest error.
error_quantiles <- function(sample, level) {
  share <- level * (sample$units + 1) / sample$units
  apply(sample$errors, 2L, function(errors) {
    quantile <- weighted_quantile(errors, sample$weights, share)
    if (share <= 1) {
      quantile
    } else {
      max(quantile, normal_limit(errors, sample$weights, sample$units, 1 - level))
    }
  })
}

# `unseen` is any variance that the out-of-fold errors know nothing of.
interval_table <- function(fit, predictions, scores, level, row_names, unseen = 0) {
  level <- check_number(level, "level", 0, 1)
  quantiles <- if (is.null(fit$data)) {
    kept_limit(fit, "intervals", ncol(scores), level, "A prediction interval")
  } else {
    error_quantiles(error_sample(fit, ncol(scores)), level)
  }
  half <- outer(error_inflation(scores), quantiles)
  half <- sqrt(half^2 + unseen * stats::qnorm((1 + level) / 2)^2)
  table <- data.frame(
    fit = c(predictions),
    lower = c(predictions - half),
    upper = c(predictions + half)
  )
  if (length(fit$responses) > 1L) {
    table$response <- rep(fit$responses, each = nrow(predictions))
  } else if (!is.null(row_names)) {
    row.names(table) <- make.unique(row_names)
  }
  table
}

wants_interval <- function(interval) {
  check_choice(interval, "interval", c("none", "prediction")) != "none"
}
