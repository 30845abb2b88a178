# The Q2 and count of refits to permuted responses.
by_loop <- function(times, permute, refit) {
  t(replicate(times, {
    fit <- refit(permute())
    c(component_table(fit)$q2[fit$ncomp + 1], fit$ncomp)
  }))
}

expect_as_loop <- function(fit, permute, refit, times = 15, ...) {
  force(fit)
  test <- withr::with_seed(4, perm_test(fit, times, ...))
  expected <- withr::with_seed(4, by_loop(times, permute, refit))
  expect_near(test$null, expected[, 1], 1e-7)
  expect_equal(test$null_ncomp, expected[, 2])
  expect_equal(test$p_value, (sum(expected[, 1] >= test$q2 - 1e-10) + 1) / (times + 1))
  test
}

test_that("permutations in step equal a plain loop, on every route", {
  for (case in list(c(30, 8, 1), c(24, 60, 1), c(30, 8, 3), c(24, 60, 2))) {
    data <- simulate(case[1], case[2], case[3])
    y <- as.matrix(data$y)
    folds <- rep_len(1:5, case[1])
    null <- withr::with_seed(
      4,
      replicate(8, {
        permuted <- y[sample(case[1]), , drop = FALSE]
        errors <- reference_cv(data$x, permuted, 3, folds)[, , 4] - permuted
        1 - mean(colSums(as.matrix(errors)^2) / apply(y, 2, var)) / (case[1] - 1)
      })
    )
    for (route in c("rows", "columns", "xtx", "xxt")) {
      test <- with_tuning(
        withr::with_seed(4, perm_test(plsreg(data$x, y, 3, cv = folds), 8)),
        route = route,
        thread_work = 1
      )
      expect_near(test$null, null)
    }
  }
})

test_that("the count is chosen again, by every rule and for every fitter", {
  data <- simulate(28, 30, 2)
  settings <- list(
    list(select = "min"),
    list(select = "one_se"),
    list(select = "q2", q2_limit = -0.5),
    list(select = "q2_any", cv = cv_forward(4)),
    list(select = "q2_residual", q2_limit = -0.1),
    list(weights = rep(1:4, 7), scale = "pareto"),
    list(prep = prep_msc(), cv = cv_blocks(4)),
    list(method = "nipals", max_ncomp = 3)
  )
  for (setting in settings) {
    refit <- function(rows) do.call(plsreg, c(list(data$x, data$y[rows, ]), setting))
    expect_as_loop(refit(1:28), function() sample(28), refit, 8)
  }
  for (kernel in list(kernel_rbf(widths = 2), kernel_rbf(widths = 1:2))) {
    refit <- function(rows) plsreg_kernel(data$x, data$y[rows, 1], kernel, cv = cv_blocks(4))
    expect_as_loop(refit(1:28), function() sample(28), refit, 5)
  }
  refit <- function(rows) pcreg(data$x, data$y[rows, 1])
  expect_as_loop(refit(1:28), function() sample(28), refit, 5)
  refit <- function(rows) plsclass(data$x, rep(1:4, 7)[rows], cv = cv_blocks(4))
  test <- expect_as_loop(refit(1:28), function() sample(28), refit)
  accuracies <- withr::with_seed(4, replicate(15, assess(refit(sample(28)))$balanced_accuracy))
  expect_equal(test$balanced_accuracy$null, accuracies)
  expect_match(printed(test), "Balanced accuracy: ")
})

test_that("each permutation widens its own range of counts", {
  x <- noise(60, 40) %*% diag(0.7^(1:40))
  refit <- function(rows) pcreg(x, x[rows, 18], scale = FALSE, cv = cv_blocks(3))
  fit <- refit(1:60)
  orders <- cbind(1:60, 60:1)
  null <- permuted_in_step(fit, fit$spec, NULL, orders, NULL)
  expect_gt(fit$ncomp, 20)
  expect_equal(null[, 2], c(fit$ncomp, refit(60:1)$ncomp))
})

test_that("`ncomp` holds the count fixed", {
  data <- simulate(20, 6)
  test <- expect_as_loop(
    plsreg(data$x, data$y),
    function() sample(20),
    function(rows) plsreg(data$x, data$y[rows], 2, cv = cv_loo()),
    ncomp = 2
  )
  expect_match(
    printed(test),
    "15 permutations of rows, the count held fixed.*p = 0.0625, the least"
  )
  local_device()
  expect_equal(sum(plot(test)$count), 15)
})

test_that("groups are permuted whole where y is constant in them, and otherwise within", {
  scans <- replicate_scans()
  refit <- function(y) plsreg(scans$x, y, groups = scans$group)
  test <- expect_as_loop(refit(scans$y), function() unique(scans$y)[sample(20)][scans$group], refit)
  expect_equal(test$permuted, "whole groups")
  scheme <- permutation_scheme(refit(noise(60, 1)))
  rows <- withr::with_seed(1, scheme$draw())
  expect_equal(scans$group[rows], scans$group)
  expect_false(identical(rows, 1:60))
  expect_equal(scheme$label, "rows within groups")
})

test_that("stratified folds stay stratified under permutation", {
  labels <- rep(c("a", "b"), 20)
  fit <- plsclass(noise(40, 5), labels)
  folds <- fit$validation$plan$splits$test
  rows <- withr::with_seed(1, permutation_scheme(fit)$draw())
  expect_equal(colSums(matrix(labels[rows][folds] == "a", 4)), rep(2, 10))
  x <- noise(16, 5)
  refit <- function(rows) plsclass(x, labels[rows], cv = cv_kfold(4, 2))
  expect_as_loop(refit(1:16), function() sample(16), refit, 5)
})
