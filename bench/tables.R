# Times the data frame and formula interfaces on random shapes, beside making one bare copy of the
# frame and giving that as a matrix: `Rscript bench/tables.R [shapes] [seed]`.
library(briskpls)
options(briskpls.progress = FALSE, width = 140)
source("bench/timing.R")
source("bench/workloads.R")
arguments <- commandArgs(trailingOnly = TRUE)
settings <- as.integer(replace(c(40, 1), seq_along(arguments), arguments))

copy_of <- function(frame) `dim<-`(unlist(frame, use.names = FALSE), dim(frame))

# Each call on a table, and then the same on a copy. A matrix cannot hold the last two's predictors.
pairs <- list(
  frame = alist(plsreg(columns, y, 1), plsreg(copy_of(columns), y, 1)),
  formula = alist(plsreg(y ~ ., frame, ncomp = 1), plsreg(copy_of(columns), y, 1)),
  less_id = alist(plsreg(y ~ . - id, with_id, ncomp = 1), plsreg(copy_of(columns), y, 1)),
  weights = alist(
    plsreg(y ~ ., with_w, ncomp = 1, weights = w),
    plsreg(copy_of(columns), y, 1, weights = w)
  ),
  subset = alist(
    plsreg(y ~ ., frame, ncomp = 1, subset = -1),
    plsreg(copy_of(columns), y, 1, subset = -1)
  ),
  omit = alist(
    plsreg(gappy, y, 1, na_action = "omit"),
    plsreg(copy_of(gappy), y, 1, na_action = "omit")
  ),
  predict = alist(predict(fit, with_id), predict(fit, copy_of(columns))),
  factor = alist(plsreg(y ~ ., with_factor, ncomp = 1), plsreg(copy_of(columns), y, 1)),
  term = alist(plsreg(y ~ . - w + log(w), with_w, ncomp = 1), plsreg(copy_of(columns), y, 1))
)

time_shape <- function(shape) {
  n <- shape[["n"]]
  data <- simulate_spectra(n, shape[["p"]], shape[["q"]])
  data$columns <- data$gappy <- data$frame <- as.data.frame(data$x)
  data$gappy[[1]][1] <- NA
  data$frame$y <- data$y
  data$w <- runif(n)
  data$with_id <- `[[<-`(data$frame, "id", value = paste0("s", seq_len(n)))
  data$with_w <- `[[<-`(data$frame, "w", value = data$w)
  data$with_factor <- `[[<-`(data$frame, "batch", value = gl(2, 1, n))
  data$fit <- plsreg(y ~ ., data$frame, ncomp = 1)
  calls <- unique(unlist(pairs))
  ms <- 1000 * least_seconds(lapply(calls, function(call) function() eval(call, data)), 1)
  times <- matrix(ms[match(unlist(pairs), calls)], 2, dimnames = list(NULL, names(pairs)))
  c(shape, copy = signif(times[[2, 1]], 2), round(times[1, ] - times[2, ], 2))
}

set.seed(settings[2])
shapes <- c(replicate(settings[1], random_shape(2e7), FALSE), list(c(n = 10, p = 2e5, q = 1)))
results <- as.data.frame(t(sapply(shapes, function(shape) suppressMessages(time_shape(shape)))))
added <- results[names(pairs)]
cat("Milliseconds: of the fit to a copy, and then beyond the same call on a copy.\n")
print(head(results[order(-do.call(pmax, added)), ], 12), row.names = FALSE)
print(rbind(most = sapply(added, max), shapes_over_1_ms = colSums(added > 1)))
