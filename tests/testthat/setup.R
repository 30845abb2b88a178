withr::local_options(briskpls.progress = FALSE, .local_envir = testthat::teardown_env())
