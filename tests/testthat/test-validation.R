test_that("the table follows its definitions, pooled and by response", {
  data <- simulate(24, 7, 2)
  folds <- rep(1:4, 6)
  fit <- plsreg(data$x, data$y, cv = folds, max_ncomp = 4)
  model <- reference_pls(data$x, data$y, 4)
  press <- t(apply(reference_cv(data$x, data$y, 4, folds), 3, function(p) colSums((p - data$y)^2)))
  ss <- t(sapply(0:4, function(h) colSums((model$predict(data$x, h) - data$y)^2)))
  each <- component_table(fit, by_response = TRUE)
  expect_identical(each$response, rep(c("r1", "r2"), each = 5))
  expect_near(each$press, press)
  expect_near(each$rmse, sqrt(ss / 24))
  expect_near(each$q2h[each$ncomp > 0], 1 - press[-1, ] / ss[-5, ])

  pooled <- component_table(fit)
  expect_named(pooled, c("ncomp", "r2x", "r2y", "rmse", "press", "rmsecv", "q2", "q2h"))
  press <- drop(press %*% (1 / apply(data$y, 2, var)))
  ss <- drop(ss %*% (1 / apply(data$y, 2, var)))
  expect_near(pooled$rmsecv, sqrt(press / 24))
  expect_near(pooled$q2, 1 - press / ss[1])
  expect_near(pooled$r2y, 1 - ss / ss[1])
  expect_near(pooled$r2x[-1], cumsum(colSums(model$scores^2) * colSums(model$p^2)) / (23 * 7))
})

test_that("each rule keeps the count of its definition", {
  first_failure <- function(passes) as.integer(sum(cumprod(passes)))
  for (seed in 1:12) {
    data <- simulate(30, 10, 2, seed, noise = 0.8)
    fit <- plsreg(data$x, data$y, max_ncomp = 7)
    table <- component_table(fit)
    least <- which.min(table$press)
    errors <- drop(residuals(fit, least - 1, type = "cv")^2 %*% (1 / apply(data$y, 2, var)))
    within_se <- table$press / 30 <= mean(errors) + sd(errors) / sqrt(30)
    each <- matrix(component_table(fit, by_response = TRUE)$q2h, 8)[-1, ]
    expect_identical(fit$ncomp, least - 1L)
    expect_identical(choose_ncomp(fit, "one_se"), which.max(within_se) - 1L)
    expect_identical(choose_ncomp(fit, "q2"), first_failure(table$q2h[-1] >= 0.0975))
    expect_identical(choose_ncomp(fit, "q2", 0.3), first_failure(table$q2h[-1] >= 0.3))
    expect_identical(choose_ncomp(fit, "q2_any"), first_failure(rowSums(each >= 0.0975) > 0))
    expect_identical(update(fit, select = "one_se")$ncomp, choose_ncomp(fit, "one_se"))
  }
})

test_that("the range grows while the least error lies near its end", {
  x <- noise(90, 50) %*% (0.8^(1:50) * qr.Q(qr(noise(50, 50, 2))))
  y <- rowSums(svd(scale(x, scale = FALSE))$u[, 1:35]) + 1e-3 * noise(90, 1, 3)
  fit <- plsreg(x, y, scale = FALSE)
  expect_gt(fit$ncomp, 30)
  expect_identical(nrow(component_table(update(fit, max_ncomp = 20))), 21L)
})

test_that("the default folds are fixed and leave the random stream alone", {
  data <- simulate(120, 5)
  withr::local_seed(1)
  before <- .Random.seed
  fit <- plsreg(data$x, data$y)
  expect_identical(.Random.seed, before)
  set.seed(2)
  expect_identical(component_table(plsreg(data$x, data$y)), component_table(fit))
  expect_match(printed(fit), "10 shuffled folds")
  expect_identical(fit$validation$plan$splits$test_sizes, rep(12L, 10))
  expect_match(printed(plsreg(data$x, data$y, subset = 1:100)), "leave-one-out")
})

folds_of <- function(fit) {
  splits <- fit$validation$plan$splits
  rep(seq_along(splits$test_sizes), splits$test_sizes)[order(splits$test)]
}

test_that("schemes make the folds that they describe", {
  data <- simulate(14, 4)
  folds <- function(cv, ...) folds_of(plsreg(data$x, data$y, 1, cv = cv, ...))
  expect_identical(folds(cv_blocks(3)), rep(1:3, c(5, 5, 4)))
  expect_identical(folds(cv_venetian(3)), rep_len(1:3, 14))
  expect_identical(
    folds(cv_venetian(3), groups = rep(7:1, each = 2)),
    rep(rep_len(1:3, 7), each = 2)
  )
  expect_identical(folds(rep(c("b", "a"), 7)), rep(1:2, 7))
  expect_identical(withr::with_seed(1, folds(4)), withr::with_seed(1, folds(cv_kfold(4))))
  expect_false(identical(withr::with_seed(1, folds(4)), withr::with_seed(2, folds(4))))
  withr::local_seed(1)
  strata <- rep(c("a", "b"), c(6, 8))
  expect_true(all(table(strata, folds(cv_kfold(2, strata = strata))) == c(3, 4)))
  expect_true(all(table(ceiling(rank(data$y) / 2), folds(cv_kfold(2, strata = data$y))) == 1))
  for (strata in list(strata, data$y)) {
    grouped <- folds(cv_kfold(3, strata = strata), groups = rep(1:7, 2))
    expect_identical(grouped[1:7], grouped[8:14])
  }
  expect_match(printed(cv_kfold(5, 2, 1:3)), "5 shuffled folds, repeated 2 times, stratified")
  expect_refusal(cv_kfold(1), "at least 2")
  expect_refusal(cv_kfold(strata = list(1)), "strata")
  expect_refusal(folds(list(1:7, 8:14)), "fold label")
})

test_that("repeats average PRESS and report its spread", {
  data <- simulate(21, 5)
  fit <- withr::with_seed(1, plsreg(data$x, data$y, 3, cv = cv_kfold(3, repeats = 4)))
  rounds <- matrix(fit$validation$plan$splits$test, 21)
  each <- lapply(1:4, function(r) {
    reference_cv(data$x, data$y, 3, rep(1:3, each = 7)[order(rounds[, r])])
  })
  press <- sapply(each, reference_press, data$y)
  expect_near(component_table(fit)$press, rowMeans(press))
  expect_near(component_table(fit)$press_sd, apply(press, 1, sd))
  expect_near(fitted(fit, type = "cv"), Reduce(`+`, each)[, 1, 4] / 4)
  by_row <- rowMeans(sapply(each, function(p) (p[, 1, 4] - data$y)^2))
  expect_near(fit$validation$errors$spread[4], sd(by_row) * sqrt(21))
})

test_that("forward folds train on the past and measure the predicted rows only", {
  data <- simulate(30, 4)
  expected <- sapply(0:2, function(h) {
    unlist(lapply(c(10, 20), function(last) {
      reference_pls(data$x[1:last, ], data$y[1:last], 2)$predict(data$x[last + 1:10, ], h)
    }))
  })
  press <- colSums((expected - data$y[11:30])^2)
  for (route in c("rows", "xtx")) {
    fit <- with_tuning(plsreg(data$x, data$y, 2, cv = cv_forward(3)), route = route)
    table <- component_table(fit)
    expect_near(table$rmsecv, sqrt(press / 20))
    expect_near(table$q2h[-1], 1 - press[-1] / c(press[1], sum(residuals(fit, 1)[11:30]^2)))
    expect_identical(is.na(fitted(fit, type = "cv")), 1:30 <= 10)
  }
  expect_refusal(
    plsreg(data$x, data$y, cv = cv_forward(3), groups = rep(1:6, 5)),
    "overlap in time"
  )
})

test_that("a count without folds only fits, and default folds run when needed", {
  data <- simulate(20, 5)
  fit <- plsreg(data$x, data$y, ncomp = 2, max_ncomp = 4)
  expect_true(all(is.na(component_table(fit)$press)))
  expect_match(printed(fit), "Validation: none")
  expect_near(fitted(fit, type = "cv"), reference_cv(data$x, data$y, 2, 1:20)[, , 3])
  expect_identical(choose_ncomp(fit), plsreg(data$x, data$y, max_ncomp = 4)$ncomp)
  expect_refusal(plsreg(data$x, data$y, ncomp = 3, max_ncomp = 2), "cannot exceed")
})

test_that("terms that learn from the data are learnt again in each fold", {
  frame <- simulate(24, 3)$frame
  folds <- rep(1:3, 8)
  fit <- plsreg(r1 ~ poly(v1, 3) + v2, frame, ncomp = 2, cv = folds)
  for (fold in 1:3) {
    refit <- plsreg(r1 ~ poly(v1, 3) + v2, frame[folds != fold, ], ncomp = 2)
    expect_near(fitted(fit, type = "cv")[folds == fold], predict(refit, frame[folds == fold, ]))
  }
})

test_that("a range that grows gives the model of its last size, on every route", {
  withr::local_seed(1)
  for (case in 1:12) {
    n <- sample(70:110, 1)
    p <- if (case %% 2 == 0) 55 else n + 30
    x <- matrix(rnorm(n * p), n) * rep(0.9^seq_len(p), each = n)
    x <- x %*% qr.Q(qr(matrix(rnorm(p * p), p)))
    y <- x %*% matrix(rnorm(p * sample(c(1, 3), 1)), p)
    y <- y + 1e-4 * rnorm(length(y))
    settings <- list(
      x = cbind(x, 1),
      y = y,
      cv = if (case %% 4 < 2) cv_venetian(10) else cv_loo(),
      scale = case %% 3 > 0,
      center = case != 5,
      weights = if (case > 8) runif(n, 0.5, 2)
    )
    fitters <- list(plsreg, function(...) plsreg(..., method = "simpls"), pcreg)
    for (route in c("rows", if (p < n) "xtx" else c("columns", "xxt"))) {
      fitter <- fitters[[sample(3, 1)]]
      grown <- with_tuning(do.call(fitter, settings), route = route)
      top <- length(grown$components$sizes)
      expect_gt(top, 20)
      direct <- with_tuning(do.call(fitter, c(settings, max_ncomp = top)), route = route)
      expect_equal(component_table(grown), component_table(direct), tolerance = 1e-6)
      expect_near(coef(grown, ncomp = top), coef(direct, ncomp = top), 1e-6)
    }
  }
})
