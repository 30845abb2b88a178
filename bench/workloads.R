# The benchmark's data and shapes.

# Mixtures of Gaussian bands of falling importance, on a baseline, with a little noise.
simulate_spectra <- function(n, p, q = 1, seed = 1, bands = 40) {
  set.seed(seed)
  position <- seq(0, 1, length.out = p)
  pure <- matrix(0, bands, p)
  for (band in seq_len(bands)) {
    peak <- runif(1)
    pure[band, ] <- exp(-((position - peak) / runif(1, 0.01, 0.12))^2)
  }
  amounts <- matrix(runif(n * bands), n) * rep(0.9^(seq_len(bands) - 1), each = n)
  x <- amounts %*% pure + 0.5 + rnorm(n * p, sd = 1e-3)
  list(x = x, y = amounts %*% matrix(rnorm(bands * q), bands) + rnorm(n * q, sd = 0.02))
}

# `folds` is 0 for a fit alone and -1 for leave-one-out; a validated row includes the fit to
# all rows. `target` is the speed-up over pls::plsr() that we aim for on a tuned BLAS.
workloads <- read.table(
  header = TRUE,
  text = "
name                  n     p  q ncomp folds scale target
fit_small            60   401  1    10     0 FALSE     12
fit_medium         1000  2000  1    20     0 FALSE     18
fit_tall         100000   500  1    30     0 FALSE     17
fit_wide            200 50000  1    15     0 FALSE     13
fit_multi          5000  1000 10    20     0 FALSE     10
cv10               2000  1000  1    30    10 FALSE     26
cv10_scaled        2000  1000  1    30    10  TRUE     30
cv10_tall        100000   500  1    30    10 FALSE    100
cv10_wide           200 50000  1    15    10 FALSE     60
cv10_wide_scaled    200 50000  1    15    10  TRUE     30
cv10_multi         5000  1000 10    20    10  TRUE     38
loo_small            60   401  1    10    -1 FALSE     30
loo                 500  1000  1    20    -1 FALSE    170
loo_scaled          500  1000  1    20    -1  TRUE     65
"
)

fold_labels <- function(row) {
  if (row$folds != 0) rep_len(seq_len(if (row$folds < 0) row$n else row$folds), row$n)
}

log_uniform <- function(least, most) round(exp(runif(1, log(least), log(most))))

random_shape <- function(most_cells) {
  repeat {
    shape <- c(
      n = log_uniform(10, 1e6),
      p = log_uniform(6, 2e5),
      q = sample(c(1, log_uniform(2, 100)), 1)
    )
    if (prod(shape[c("n", "p")]) < most_cells && max(shape) * shape[["q"]] < 2e5) {
      return(shape)
    }
  }
}
