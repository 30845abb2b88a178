# Measures time and memory.

seconds_of <- function(call) {
  start <- Sys.time()
  call()
  as.numeric(Sys.time() - start, units = "secs")
}

# The result of a call and its median time over about `budget` seconds. A call slower than
# that is timed once. The pause lets the idle threads of the previous call stop spinning.
measure <- function(call, budget = 2) {
  gc()
  Sys.sleep(0.2)
  result <- NULL
  first <- seconds_of(function() result <<- call())
  runs <- if (first > budget) {
    first
  } else {
    replicate(min(2000, max(3, budget / first)), seconds_of(call))
  }
  list(result = result, seconds = median(runs))
}

# The least time of a few runs, which a busy machine disturbs least.
best_seconds <- function(call, budget = 0.15) {
  first <- seconds_of(call)
  min(first, if (first < 0.5) replicate(min(50, max(2, budget / first)), seconds_of(call)))
}

# Megabytes of R's heap that a call holds at its peak, beyond its result. The package's C code
# takes all its memory there.
working_mb <- function(call) {
  gc(reset = TRUE)
  result <- call()
  use <- gc()["Vcells", ]
  force(result)
  (use[["max used"]] - use[["used"]]) * 8e-6
}

has_tuned_blas <- briskpls:::has_tuned_blas
