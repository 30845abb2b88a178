# Lints all R code. The package must be installed, so that its own functions are known.
library(testthat)
invisible(lapply(
  c(Sys.glob("tests/testthat/helper-*.R"), "bench/timing.R", "bench/workloads.R"),
  source
))
lints <- lintr::lint_dir(".", pattern = "[.](R|Rmd)$")
print(lints)
quit(status = as.integer(length(lints) > 0))
