# Runs the tests against the installed package. An argument picks files by pattern.
Sys.setenv(NOT_CRAN = Sys.getenv("NOT_CRAN", "true"))
pattern <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(pattern) > 0) pattern[1],
  package = "briskpls",
  load_package = "installed",
  reporter = "check",
  stop_on_failure = FALSE
))
failed <- sum(results$failed) + sum(results$error) + sum(results$warning)
cat(
  sum(results$passed),
  " passed, ",
  failed,
  " failed, ",
  sum(results$skipped),
  " skipped\n",
  sep = ""
)
quit(status = as.integer(failed > 0))
