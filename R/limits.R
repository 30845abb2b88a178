# Limits that a clean new row passes with a given chance, learnt from out-of-fold statistics.

# Which values are not gross outliers, so that a few bad rows cannot widen their own limit.
is_ordinary <- function(values, weights) {
  marks <- vapply(c(0.5, 0.9), weighted_quantile, 0, values = values, weights = weights)^(1 / 3)
  values <= (marks[1L] + 6 * (marks[2L] - marks[1L]))^3 * (1 + 1e-9)
}

# The value that a new sum of squares exceeds with chance `risk`.
#
# Such a sum is a floor plus a few large terms, and some root of what lies above the floor is
# close to normal. Floor and root are unknown, so the prediction averages over them by their
# likelihood. A large sample speaks for itself.
squares_limit <- function(values, weights, units, risk) {
  kept <- is_ordinary(values, weights)
  values <- values[kept]
  weights <- weights[kept] / sum(weights[kept])
  if (units * risk >= 5 || min(values) >= max(values) * (1 - 1e-9) || units < 3L) {
    return(weighted_quantile(values, weights, (1 - risk) * (units + 1) / units))
  }
  floors <- rep(min(values) - stats::sd(values) * 2^seq(-6, 6, by = 0.5), 4L)
  powers <- rep(1 / (1:4), each = length(floors) / 4L)
  logs <- log(outer(values, floors, `-`))
  roots <- exp(logs * rep(powers, each = nrow(logs)))
  centers <- colSums(roots * weights)
  spreads <- sqrt(colSums((roots - rep(centers, each = nrow(roots)))^2 * weights))
  likelihood <- (units - 1) * ((powers - 1) * colSums(logs * weights) - log(spreads / powers))
  shares <- exp(likelihood - max(likelihood))
  spreads <- spreads * sqrt((units + 1) / (units - 1))
  excess <- function(limit) {
    beyond <- stats::pt((centers - pmax(0, limit - floors)^powers) / spreads, units - 1)
    sum(shares * beyond) / sum(shares) - risk
  }
  stats::uniroot(excess, range(values), extendInt = "downX", tol = 1e-10 * max(values))$root
}

# The limits of T2 and Q, which share the risk.
distance_limits <- function(sample, level) {
  apply(sample$distances, 2L, squares_limit, sample$weights, sample$units, (1 - level) / 2)
}

# The limits of the absolute errors of a row at the centre; the responses share the risk.
error_limits <- function(sample, level) {
  risk <- (1 - level) / ncol(sample$errors)
  apply(sample$errors, 2L, function(errors) {
    kept <- errors <= 6 * weighted_quantile(errors, sample$weights, 0.5) / stats::qnorm(0.75)
    normal_limit(errors, sample$weights * kept, sample$units, risk)
  })
}

normal_limit <- function(errors, weights, units, risk) {
  sqrt(sum(weights * errors^2) / sum(weights)) * stats::qt(1 - risk / 2, units)
}

# Training scores follow a beta distribution, since each row helps to set their variance.
training_t2_limit <- function(n, ncomp, risk) {
  if (ncomp == 0L) {
    0
  } else {
    (n - 1)^2 / n * stats::qbeta(1 - risk, ncomp / 2, max(0, n - ncomp - 1) / 2)
  }
}
