# Times the data frame and formula interfaces on random shapes, beside making one bare copy of the
# frame and giving that as a matrix: `Rscript bench/tables.R [shapes] [seed]`.
library(briskpls)
options(briskpls.progress = FALSE, width = 140)
source("bench/timing.R")
source("bench/workloads.R")
arguments <- commandArgs(trailingOnly = TRUE)
settings <- as.integer(replace(c(40, 1), seq_along(arguments), arguments))

copy_of <- function(frame) `dim<-`(unlist(frame, use.names = FALSE), dim(frame))

calls <- alist(
  fit_copy = plsreg(copy_of(columns), y, 1),
  fit_frame = plsreg(columns, y, 1),
  fit_formula = plsreg(y ~ ., frame, ncomp = 1),
  predict_copy = predict(fit, copy_of(columns)),
  predict_frame = predict(fit, frame)
)

time_shape <- function(shape) {
  data <- simulate_spectra(shape[["n"]], shape[["p"]], shape[["q"]])
  data$columns <- data$frame <- as.data.frame(data$x)
  data$frame$y <- data$y
  data$fit <- plsreg(y ~ ., data$frame, ncomp = 1)
  ms <- 1000 * least_seconds(lapply(calls, function(call) function() eval(call, data)), 1)
  added <- ms[c("fit_frame", "fit_formula", "predict_frame")] -
    ms[c("fit_copy", "fit_copy", "predict_copy")]
  c(shape, signif(c(ms["fit_copy"], added), 2))
}

set.seed(settings[2])
shapes <- replicate(settings[1], random_shape(2e7), simplify = FALSE)
results <- as.data.frame(t(sapply(shapes, time_shape)))
cat("Milliseconds: of the fit to a copy, and then beyond the call on a copy.\n")
print(head(results[order(-do.call(pmax, results[5:7])), ], 12), row.names = FALSE)
