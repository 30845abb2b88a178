withr::local_options(briskpls.progress = FALSE, .local_envir = testthat::teardown_env())
# caret asks for the time zone, which warns where the system cannot tell it.
withr::local_timezone("UTC", .local_envir = testthat::teardown_env())
