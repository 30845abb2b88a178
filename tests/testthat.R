library(testthat)
library(briskpls)

test_check("briskpls")
