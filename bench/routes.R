# Draws random shapes and options, and times every route that can serve them beside the one
# chosen, and pls: `Rscript bench/routes.R [shapes] [seed] [file.csv]`.
library(briskpls)
options(briskpls.progress = FALSE)
source("bench/timing.R")
source("bench/workloads.R")
arguments <- commandArgs(trailingOnly = TRUE)
settings <- replace(c("60", "1", NA), seq_along(arguments), arguments)

draw_shape <- function() {
  repeat {
    shape <- data.frame(
      n = log_uniform(10, 1e6),
      p = log_uniform(2, 2e5),
      q = sample(c(1, log_uniform(2, 100)), 1, prob = 2:1),
      ncomp = log_uniform(2, 30),
      scale = runif(1) < 0.5,
      weighted = runif(1) < 0.2,
      method = sample(c("auto", "simpls"), 1, prob = c(4, 1)),
      cv = sample(
        c("none", "kfold", "repeated", "blocks", "forward", "grouped", "loo"),
        1,
        prob = c(3, 3, 1, 1, 1, 1, 2)
      )
    )
    shape$ncomp <- min(shape$ncomp, shape$p, shape$n %/% 6)
    splits <- switch(shape$cv, none = 1, loo = shape$n, repeated = 30, 10)
    cells <- shape$n * (shape$p + shape$q)
    if (cells < 3e7 && cells * splits * (shape$ncomp + shape$q) < 1e10) {
      return(shape)
    }
  }
}

time_shape <- function(shape, seed) {
  data <- simulate_spectra(shape$n, shape$p, shape$q, seed)
  cv <- switch(
    shape$cv,
    none = NULL,
    repeated = cv_kfold(10, 3),
    blocks = cv_blocks(),
    forward = cv_forward(),
    loo = cv_loo(),
    cv_kfold()
  )
  groups <- if (shape$cv == "grouped") (seq_len(shape$n) + 1) %/% 2
  weights <- if (shape$weighted) runif(shape$n)
  fit <- function() {
    plsreg(
      data$x,
      data$y,
      shape$ncomp,
      cv = cv,
      groups = groups,
      weights = weights,
      scale = shape$scale,
      method = shape$method
    )
  }
  on_route <- function(route) {
    function() {
      old <- options(briskpls.tuning = list(route = route))
      on.exit(options(old))
      fit()
    }
  }
  calls <- sapply(c("rows", "columns", "xtx", "xxt", "axes"), on_route)
  serves <- vapply(names(calls), function(route) calls[[route]]()$route == route, NA)
  routes <- setNames(least_seconds(calls[serves])[names(calls)], names(calls))
  by_pls <- function() pls::plsr(y ~ x, shape$ncomp, data = data, scale = shape$scale)
  chosen <- fit()
  fits <- 1 + length(chosen$validation$plan$splits$test_sizes)
  cbind(
    shape,
    route = chosen$route,
    rerouted = chosen$rerouted,
    t(signif(1000 * routes, 3)),
    over_best = round(routes[[chosen$route]] / min(routes, na.rm = TRUE), 2),
    over_pls = signif(least_seconds(list(by_pls)) * fits / routes[[chosen$route]], 3)
  )
}

set.seed(as.integer(settings[2]))
shapes <- replicate(as.integer(settings[1]), draw_shape(), simplify = FALSE)
results <- do.call(rbind, Map(time_shape, shapes, seq_along(shapes)))
options(width = 160)
cat("Milliseconds by route.\n")
print(head(results[order(-results$over_best), ], 15), row.names = FALSE)
cat("\nChosen over best:\n")
print(summary(results$over_best))
cat("\nSpeed over pls::plsr(), timed once and counted once for each split:\n")
print(summary(results$over_pls))
if (!is.na(settings[3])) {
  write.csv(results, settings[3], row.names = FALSE)
}
