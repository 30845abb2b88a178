# Seeded data and shared expectations.

# Collinear predictors from a few latent factors, in unequal units, with noise.
simulate <- function(n, p, q = 1, seed = 1, factors = 4, noise = 0.3) {
  withr::local_seed(seed)
  latent <- matrix(rnorm(n * factors), n)
  x <- latent %*% matrix(rnorm(factors * p), factors) + rnorm(n * p, sd = noise)
  x <- x * rep(runif(p, 0.5, 3), each = n) + rep(rnorm(p, 5), each = n)
  y <- latent %*% matrix(rnorm(factors * q), factors) + rnorm(n * q, 2, noise)
  colnames(x) <- paste0("v", seq_len(p))
  colnames(y) <- paste0("r", seq_len(q))
  list(x = x, y = drop(y), frame = data.frame(x, y))
}

noise <- function(n, p, seed = 1) withr::with_seed(seed, matrix(rnorm(n * p), n))

# Three near-identical scans of each of `samples` samples, with a random y.
replicate_scans <- function(samples = 20, p = 60, seed = 1) {
  group <- rep(seq_len(samples), each = 3)
  list(
    x = noise(samples, p, seed)[group, ] + 0.01 * noise(3 * samples, p, seed + 1),
    y = noise(samples, 1, seed + 2)[group],
    group = group
  )
}

expect_near <- function(actual, expected, tolerance = 1e-9) {
  testthat::expect_length(as.numeric(unlist(actual)), length(unlist(expected)))
  scale <- max(abs(unlist(expected)), .Machine$double.xmin)
  testthat::expect_lte(
    max(abs(as.numeric(unlist(actual)) - as.numeric(unlist(expected)))) / scale,
    tolerance
  )
}

expect_refusal <- function(code, pattern, ...) {
  testthat::expect_error(code, pattern, ..., class = "briskpls_error")
}

with_tuning <- function(code, ...) withr::with_options(list(briskpls.tuning = list(...)), code)

out_of_fold <- function(fit, ncomp) {
  vapply(0:ncomp, function(h) as.matrix(fitted(fit, h, type = "cv")), as.matrix(fitted(fit)))
}

printed <- function(object) {
  gsub(" +", " ", paste(utils::capture.output(print(object)), collapse = " "))
}

local_device <- function(frame = parent.frame()) {
  grDevices::pdf(NULL)
  withr::defer(grDevices::dev.off(), frame)
}
