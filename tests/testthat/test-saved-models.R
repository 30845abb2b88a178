saved <- readRDS(test_path("models", "format-1.rds"))

test_that("saved models of every class predict, print and plot as they did", {
  local_device()
  for (name in names(saved$models)) {
    fit <- saved$models[[name]]
    expect_equal(predict(fit, saved$new), saved$predictions[[name]])
    expect_equal(component_table(fit), saved$tables[[name]])
    expect_match(printed(summary(fit)), paste("Kept", fit$ncomp))
    expect_gt(length(plot(fit, if (name == "pcr") 1:2)), 1)
  }
  expect_equal(predict(saved$steps, saved$new$spectra), saved$preprocessed)
  expect_equal(
    coef(plsreg_summary(saved$models$chunked$summary, max_ncomp = 4)),
    coef(saved$models$chunked)
  )
  expect_equal(
    diagnose(saved$models$slim, saved$new),
    diagnose(saved$models$pls, saved$new),
    tolerance = 1e-6
  )
})

test_that("models hold no function, environment or pointer", {
  is_plain <- function(value) {
    parts <- c(
      if (is.list(value)) unclass(value),
      attributes(value)[setdiff(names(attributes(value)), "names")]
    )
    !typeof(value) %in% c("closure", "environment", "externalptr") &&
      all(vapply(parts, is_plain, NA))
  }
  fresh <- list(
    plsclass(Species ~ . + log(Petal.Width), iris, prep = prep_pqn()),
    plsreg_kernel(octane ~ ., cornell)
  )
  for (fit in c(saved$models, fresh)) {
    expect_true(is_plain(fit))
  }
})

test_that("a slim model keeps its predictions and limits, and no row", {
  data <- simulate(400, 6)
  fit <- do.call(plsreg, list(data$x, data$y, prep = prep_impute(), groups = rep(1:200, 2)))
  small <- slim(fit)
  expect_lt(
    max(unlist(rapply(unclass(small), length, how = "list")), lengths(as.list(small$call))),
    100
  )
  expect_identical(predict(small, data$x, 2), predict(fit, data$x, 2))
  expect_equal(
    predict(small, data$x, interval = "prediction", level = 0.9),
    predict(fit, data$x, interval = "prediction", level = 0.9)
  )
  expect_equal(diagnose(small, data$x, data$y), diagnose(fit, data$x, data$y))
  expect_equal(anova(small), anova(fit))
  expect_equal(printed(small), printed(fit))
  expect_identical(slim(small), small)
  expect_refusal(predict(small, data$x, interval = "prediction", level = 0.91), "knows `level`")
  expect_refusal(predict(small, data$x, 0, interval = "prediction"), "needs the training rows")
  expect_refusal(fitted(small), "needs the training rows")
  for (name in c("kernel", "mixed")) {
    fit <- saved$models[[name]]
    expect_equal(
      predict(slim(fit), saved$new, interval = "prediction"),
      predict(fit, saved$new, interval = "prediction")
    )
  }
  classes <- plsclass(Species ~ ., iris, ncomp = 2)
  expect_equal(predict(slim(classes), iris, type = "prob"), predict(classes, iris, type = "prob"))
})
