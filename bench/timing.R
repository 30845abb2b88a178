# Measures time and memory.

# The mean time of `times` calls.
seconds_of <- function(call, times = 1) {
  start <- Sys.time()
  for (run in seq_len(times)) {
    call()
  }
  as.numeric(Sys.time() - start, units = "secs") / times
}

# The pause lets the idle threads of the previous call stop spinning.
settle <- function() {
  gc()
  Sys.sleep(0.1)
}

# For each call, its result (NULL if it fails) and its median time. The calls take turns, so that a
# slow minute of the machine slows them all. One that has used `budget` seconds sits out.
race <- function(calls, rounds = 7, budget = 12) {
  results <- vector("list", length(calls))
  first <- vapply(
    seq_along(calls),
    function(k) {
      settle()
      seconds_of(function() results[k] <<- list(tryCatch(calls[[k]](), error = warning_only)))
    },
    0
  )
  times <- matrix(NA_real_, rounds, length(calls), dimnames = list(NULL, names(calls)))
  times[1, first > budget / 4] <- first[first > budget / 4]
  for (round in seq_len(rounds)) {
    is_due <- is.na(times[round, ]) & colSums(times, na.rm = TRUE) + first < budget
    for (k in which(is_due & lengths(results) > 0)) {
      settle()
      once <- seconds_of(calls[[k]])
      times[round, k] <- if (once > 0.15) once else seconds_of(calls[[k]], ceiling(0.15 / once))
    }
  }
  list(results = setNames(results, names(calls)), seconds = apply(times, 2, median, na.rm = TRUE))
}

warning_only <- function(error) message("A call failed: ", conditionMessage(error))

# Each call's least time over a few turns, which a busy machine disturbs least. In a fixed order,
# garbage collection would fall on the same call each turn.
least_seconds <- function(calls, budget = 0.2) {
  least <- vapply(calls, seconds_of, 0)
  for (turn in seq_len(min(50, max(3, budget / min(least))))) {
    due <- which(least * turn < max(1, 4 * min(least)))
    due <- due[sample.int(length(due))]
    least[due] <- pmin(least[due], vapply(calls[due], seconds_of, 0))
  }
  least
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

has_tuned_blas <- function() briskpls:::has_tuned_blas()
