# Time and working memory at ten times the rows, and ten times the columns:
# `Rscript bench/scaling.R`. `read` is the growth of one plain pass over x, which exceeds ten where
# x outgrows the processor's cache.
library(briskpls)
options(briskpls.progress = FALSE, width = 140)
source("bench/timing.R")
source("bench/workloads.R")

bases <- read.table(
  header = TRUE,
  text = "
     n     p folds scale
   100   300     0 FALSE
   100   300    10  TRUE
  1000  2000     0 FALSE
  1000  2000    10  TRUE
 50000   100     0 FALSE
 50000   100    10  TRUE
   200 25000     0 FALSE
   200 25000    10  TRUE
   200   500    -1 FALSE
"
)

measure_shape <- function(shape) {
  data <- simulate_spectra(shape$n, shape$p)
  folds <- fold_labels(shape)
  fit <- function() plsreg(data$x, data$y, 10, cv = folds, scale = shape$scale)
  weights <- matrix(1, shape$p)
  seconds <- least_seconds(list(fit, function() briskpls:::affine(data$x, NULL, weights)))
  data.frame(route = fit()$route, ms = 1000 * seconds[1], read = seconds[2], mb = working_mb(fit))
}

grow <- function(base) {
  before <- measure_shape(base)
  grown <- lapply(c("n", "p"), function(side) {
    after <- measure_shape(replace(base, side, 10 * base[[side]]))
    growth <- signif(after[-1] / before[-1], 2)
    names(growth) <- c("time", "read", "memory")
    cbind(base, ms = signif(before$ms, 2), side, routes = paste(before$route, after$route), growth)
  })
  do.call(rbind, grown)
}

print(do.call(rbind, lapply(split(bases, seq_len(nrow(bases))), grow)), row.names = FALSE)
