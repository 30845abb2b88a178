# Fits and validates 200 columns by chunks of 50,000 generated rows, in this process and on
# workers: `Rscript bench/chunked.R [rows]`. The default, 20 million rows, is 32 GB. Linux only.
library(briskpls)
options(briskpls.progress = FALSE)
source("bench/timing.R")
chunks <- seq_len(as.numeric(c(commandArgs(trailingOnly = TRUE), 2e7)[1]) / 50000)

# Uniform noise is the quickest to draw, which leaves more of the time to the arithmetic.
read <- function(chunk) {
  set.seed(chunk)
  x <- runif(50000 * 200)
  dim(x) <- c(50000, 200)
  list(x = x, y = x %*% sin(1:200) + rnorm(50000))
}

peak_mb <- function() {
  as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))) / 1000
}

rows <- read(1)
options(matprod = "blas")
times <- race(list(
  dsyrk = function() crossprod(rows$x),
  one_fold = function() summarize_chunk(rows$x, rows$y),
  ten_folds = function() summarize_chunk(rows$x, rows$y, rep(1:10, 5000))
))$seconds
cat("One chunk's arithmetic, in ms:", sprintf("%s %.1f;", names(times), 1000 * times), "\n")
rm(rows)

report <- function(label, worker_mb = function() NULL) {
  fit <- NULL
  seconds <- seconds_of(function() fit <<- plsreg_chunked(chunks, read))
  cat(sprintf(
    "%-12s %6.1f s, RMSECV %.5f, peak MB in each process: %s\n",
    label,
    seconds,
    min(component_table(fit)$rmsecv),
    toString(round(c(peak_mb(), worker_mb())))
  ))
  seconds
}

invisible(report("this process"))
Sys.setenv(OPENBLAS_NUM_THREADS = 1)
seconds <- sapply(1:2, function(workers) {
  cluster <- parallelly::makeClusterPSOCK(workers)
  on.exit(parallel::stopCluster(cluster))
  future::plan(future::cluster, workers = cluster)
  report(paste(workers, "worker(s)"), function() unlist(parallel::clusterCall(cluster, peak_mb)))
})
cat(sprintf("Two workers over one: %.2f\n", seconds[1] / seconds[2]))
