skip_if_not_installed("lme4")

clustered <- function(n, p, levels = c(12, 6), sd = c(1, 0.5), seed = 1) {
  data <- simulate(n, p, seed = seed)
  withr::local_seed(seed + 1)
  frame <- data.frame(
    batch = sample(levels[1], n, TRUE),
    site = paste0("s", sample(levels[2], n, TRUE))
  )
  effects <- list(rnorm(levels[1], sd = sd[1]), rnorm(levels[2], sd = sd[2]))
  frame$y <- data$y + effects[[1]][frame$batch] + effects[[2]][as.integer(substring(frame$site, 2))]
  frame$x <- data$x
  structure(frame, effects = effects)
}
frame <- clustered(120, 4)
fit <- plsreg_mixed(y ~ x, frame, ~ batch + site, ncomp = 4, cv = rep(1:3, 40))

test_that("at full rank the model is lmer's, in the fit and in each fold", {
  peer <- lme4::lmer(y ~ x + (1 | batch) + (1 | site), frame)
  expect_near(coef(fit), lme4::fixef(peer), 1e-4)
  expect_near(variance_components(fit)$variance, as.data.frame(lme4::VarCorr(peer))$vcov, 1e-3)
  expect_near(group_effects(fit)$effect, unlist(lme4::ranef(peer)), 1e-3)
  expect_near(fitted(fit), fitted(peer), 1e-4)
  expect_near(predict(fit, frame), fitted(fit))
  expect_near(predict(fit, frame$x, frame[c("site", "batch")]), predict(fit))
  expect_near(component_table(fit)$rmse[5], sqrt(mean(residuals(fit)^2)))
  slopes <- sapply(1:3, function(fold) {
    own <- update(peer, data = frame[-seq(fold, 120, 3), ])
    expect_near(
      fitted(fit, type = "cv")[seq(fold, 120, 3)],
      predict(own, frame[seq(fold, 120, 3), ]),
      1e-3
    )
    lme4::fixef(own)
  })
  expect_near(diag(vcov(fit)), apply(slopes, 1, var) * 4 / 3, 1e-2)
  expect_near(component_table(fit)$press[5], sum(residuals(fit, type = "cv")^2))
})

test_that("nested factors and weights are lmer's too", {
  frame$w <- rep(c(0.5, 1, 1.5), 40)
  frame$y <- frame$y + 2 * (frame$site > "s3")
  frame$batch <- frame$batch %% 3
  peer <- lme4::lmer(y ~ x + (1 | site / batch), frame, weights = w)
  nested <- plsreg_mixed(y ~ x, frame, ~ site / batch, ncomp = 4, weights = w)
  expect_equal(variance_components(nested)$term, c("site", "site:batch", "residual"))
  expect_near(predict(nested, frame), fitted(peer), 1e-3)
  expect_near(variance_components(nested)$sd[3], sigma(peer), 1e-3)
})

test_that("crossed variances are recovered, and known groups predicted near the noise level", {
  data <- clustered(900, 60, c(40, 15))
  model <- plsreg_mixed(y ~ x, data[1:600, ], ~ batch + site, cv = cv_venetian(3))
  expect_near(variance_components(model)$sd, c(sapply(attr(data, "effects"), sd), 0.3), 0.06)
  expect_lt(assess(model, data[-(1:600), ])$rmse, 1.2 * 0.3)
  known <- predict(model, data[-(1:600), ], interval = "prediction", level = 0.9)
  expect_lt(abs(mean(abs(data$y[-(1:600)] - known$fit) < known$upper - known$fit) - 0.9), 0.06)
  unknown <- predict(
    model,
    data$x[-(1:600), ],
    interval = "prediction",
    level = 0.9,
    new_groups = "population"
  )
  expect_lt(
    abs(mean(abs(data$y[-(1:600)] - unknown$fit) < unknown$upper - unknown$fit) - 0.9),
    0.06
  )
})

test_that("a held-out row's y does not reach its fold", {
  refit <- function(frame) {
    fitted(plsreg_mixed(y ~ x, frame, ~batch, ncomp = 2, cv = rep(1:3, 40)), type = "cv")
  }
  changed <- frame
  changed$y[1] <- 50
  expect_near(refit(changed)[seq(1, 120, 3)], refit(frame)[seq(1, 120, 3)], 1e-10)
})

test_that("validation says which question it answers", {
  expect_match(printed(fit), "new rows of known groups of batch and site")
  by_batch <- plsreg_mixed(y ~ x, frame, batch, ncomp = 2, groups = batch, cv = cv_blocks(3))
  expect_match(printed(by_batch), "prediction of new groups of batch")
  expect_gt(component_table(by_batch)$rmsecv[3], 1.3 * component_table(fit)$rmsecv[3])
})

test_that("an unknown group is named, unless the population is asked for", {
  new <- transform(frame[1:2, ], site = c("elsewhere", site[2]))
  expect_refusal(predict(fit, new), "\"site\" has \"elsewhere\"")
  expect_refusal(predict(fit, frame$x), "lack the random factor")
  effects <- group_effects(fit)
  lost <- effects$effect[effects$level == frame$site[1]]
  expect_near(predict(fit, new, new_groups = "population"), fitted(fit)[1:2] - c(lost, 0))
  expect_near(predict(fit, frame$x, new_groups = "population"), cbind(1, frame$x) %*% coef(fit))
})

test_that("a variance of zero is a result, and gives plain PLS", {
  x <- noise(20, 3)[rep(1:20, 3), ]
  y <- (x[, 1] + noise(20, 1, 2)[rep(1:20, 3)])
  expect_no_condition(flat <- plsreg_mixed(x, y, rep(1:3, each = 20), 2))
  expect_lt(variance_components(flat)$variance[1], 1e-8)
  expect_near(coef(flat), coef(plsreg(x, y, 2)), 1e-6)
})

test_that("the tests are of x, not of the groups", {
  frame$x <- noise(120, 4, 5)
  idle <- plsreg_mixed(y ~ x, frame, ~batch, cv = cv_venetian(3))
  test <- withr::with_seed(1, perm_test(idle, 9))
  expect_gt(min(test$p_value, anova(idle)$p_value), 0.1)
  expect_near(median(test$null), test$q2, 0.2)
  expect_equal(withr::with_seed(1, perm_test(fit, 3))$p_value, 0.25)
  expect_near(nested_cv(fit, rep(1:3, 40))$predictions, fitted(fit, type = "cv"), 1e-3)
  local_device()
  expect_equal(plot(fit)$effects, group_effects(fit))
})

test_that("impossible random factors are refused", {
  expect_refusal(plsreg_mixed(frame$x, frame$y), "`random` must be a data frame")
  expect_refusal(plsreg_mixed(frame$x, frame$y, rep(1, 120)), "single level")
  expect_refusal(plsreg_mixed(frame$x, frame$y, 1:120), "level for every row")
  expect_refusal(plsreg_mixed(frame$x, frame$y, c(NA, frame$batch[-1])), "missing in row 1")
  expect_refusal(plsreg_mixed(frame$x, frame$x, frame$batch), "one response")
  expect_refusal(diagnose(fit), "no meaning")
  expect_refusal(variance_components(plsreg(y ~ x, frame)), "from `plsreg_mixed")
  expect_refusal(require_package("no.such.package", "This"), "install.packages")
})
