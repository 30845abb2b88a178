test_that("Hald's cement gives the textbook statistics", {
  skip_if_not_installed("MASS")
  fit <- plsreg(y ~ ., MASS::cement)
  f_test <- anova(fit, "classical")
  expect_equal(
    unlist(f_test[c("r", "statistic", "critical")]),
    c(0.991028, 164.9375, 3.862548),
    tolerance = 1e-6,
    ignore_attr = TRUE
  )
  t_test <- coef_test(fit, "classical")
  expect_equal(round(t_test$statistic, 4), c(6.9716, 7.3183, -0.8468, -13.9412))
  expect_equal(t_test$critical[1], 2.306004, tolerance = 1e-6)
  expect_equal(
    unlist(summary(fit)$responses[c("rmse", "mae", "r")]),
    c(1.931795, 1.639629, 0.991028),
    tolerance = 1e-6,
    ignore_attr = TRUE
  )
  expect_match(printed(f_test), "textbooks only")
  expect_equal(anova(fit)$statistic, (2715.763 - 90.1631) / 6 / (90.1631 / 6), tolerance = 1e-5)
  expect_equal(vcov(update(fit, ncomp = 4), "classical"), vcov(lm(y ~ ., MASS::cement)))
})

test_that("at full rank the classical covariance of several responses has lm's variances", {
  data <- simulate(30, 3, 2)
  expected <- vcov(lm(cbind(r1, r2) ~ ., data$frame))
  expect_equal(diag(vcov(plsreg(data$x, data$y, 3), "classical")), diag(expected))
})

test_that("CV-ANOVA counts groups, and says when it has nothing to go on", {
  scans <- replicate_scans()
  expect_equal(anova(plsreg(scans$x, scans$y, 2, groups = scans$group))$df2, 15)
  expect_equal(anova(plsreg(scans$x, scans$y, 0))$p_value, 1)
  expect_equal(anova(plsreg(scans$x, scans$y, 1, cv = cv_forward(3)))$df2, 37)
  fit <- plsreg(noise(9, 20), noise(9, 1, 2), 4)
  expect_message(test <- anova(fit), "no degrees of freedom left", class = "briskpls_message")
  expect_true(is.na(test$p_value))
  expect_message(test <- coef_test(update(fit, ncomp = 8), "classical"), "no degrees of freedom")
  expect_true(all(is.na(test$std_error)))
})

test_that("jackknife variances match pls", {
  for (p in c(6, 50)) {
    data <- simulate(24, p, 2)
    folds <- rep(1:6, 4)
    peer <- pls::plsr(
      data$y ~ data$x,
      3,
      validation = "CV",
      segments = split(1:24, folds),
      jackknife = TRUE
    )
    fit <- plsreg(data$x, data$y, 3, cv = folds, scale = FALSE)
    test <- coef_test(fit)
    expect_near(test$std_error^2, pls::var.jack(peer, 3))
    expect_near(test$p_value, pls::jack.test(peer, 3, use.mean = TRUE)$pvalues, 1e-7)
    expect_equal(test$p_adjusted, p.adjust(test$p_value, "BH"))
    expect_near(vcov(fit)[-c(1, p + 2), -c(1, p + 2)], pls::var.jack(peer, 3, covariance = TRUE))
    expect_equal(
      confint(fit, "v2", 0.9)$upper,
      (test$estimate + qt(0.95, 5) * test$std_error)[c(2, p + 2)]
    )
  }
  expect_match(printed(test), "and 70 more rows")
})

test_that("the jackknife relearns scales and steps, averages repeats, and refuses forward folds", {
  data <- simulate(20, 30)
  fit <- withr::with_seed(1, plsreg(data$x, data$y, 2, cv = cv_kfold(4, 3), prep = prep_msc()))
  omitted <- split(fit$validation$plan$splits$omit, rep(1:12, each = 5))
  slopes <- sapply(omitted, function(rows) {
    coef(plsreg(data$x[-rows, ], data$y[-rows], 2, prep = prep_msc()))[-1]
  })
  variances <- sapply(1:3, function(r) apply(slopes[, 4 * r - 0:3], 1, var) * 9 / 4)
  expect_near(coef_test(fit)$std_error^2, rowMeans(variances))
  expect_refusal(coef_test(update(fit, cv = cv_forward())), "no jackknife")
})

test_that("the bootstrap equals refits to resampled rows or groups, on every route", {
  for (p in c(5, 40)) {
    data <- simulate(24, p)
    for (groups in list(1:24, rep(1:8, 3))) {
      expected <- withr::with_seed(
        2,
        replicate(12, {
          rows <- unlist(split(1:24, groups)[sample(max(groups), replace = TRUE)])
          coef(plsreg(data$x[rows, ], data$y[rows], 2))[-1]
        })
      )
      for (route in c("rows", "columns", "xxt")) {
        fit <- plsreg(data$x, data$y, 2, groups = groups)
        test <- with_tuning(
          withr::with_seed(2, coef_test(fit, "bootstrap", times = 12)),
          route = route
        )
        expect_near(test$std_error, apply(expected, 1, sd))
      }
    }
  }
})

test_that("VIP and the selectivity ratio follow their definitions", {
  for (method in c("auto", "nipals", "simpls")) {
    data <- simulate(25, 9, 2)
    model <- reference_pls(data$x, data$y, 3, method = method)
    fit <- plsreg(cbind(data$x, flat = 1), data$y, 3, method = method)
    explained <- t(model$q^2) * colSums(model$scores^2)
    weights <- qr.Q(qr(model$w))
    vip <- function(s) c(sqrt(9 * weights^2 %*% s / sum(s)), 0)
    expect_near(vip_scores(fit), vip(rowSums(explained)))
    expect_near(vip_scores(fit, by_response = TRUE), apply(explained, 2, vip))
    x <- scale(data$x)
    parts <- apply(model$r %*% t(model$q), 2, function(b) colSums(fitted(lm(x ~ I(x %*% b)))^2))
    expect_near(selectivity_ratio(fit, by_response = TRUE), rbind(parts / (24 - parts), 0))
    expect_near(selectivity_ratio(fit), c(rowSums(parts) / rowSums(24 - parts), 0))
  }
  expect_named(vip_scores(fit), c(colnames(data$x), "flat"))
  expect_equal(unname(vip_scores(fit, 0) + selectivity_ratio(fit, 0)), numeric(10))
  raw <- plsreg(data$x, data$y[, 1], 2, center = FALSE, scale = FALSE)
  part <- colSums(fitted(lm(data$x ~ 0 + fitted(raw)))^2)
  expect_near(selectivity_ratio(raw), part / (colSums(data$x^2) - part))
})

test_that("nested validation equals a loop around the whole fit", {
  data <- simulate(30, 12, 2)
  outer <- rep(1:3, 10)
  fits <- list(
    plsreg(data$x, data$y, prep = list(prep_snv(), prep_msc()), groups = rep(1:15, 2)),
    plsreg(data$x, data$y, cv = cv_blocks(4), weights = 1:30),
    plsreg_kernel(data$x, data$y, cv = cv_venetian(3)),
    plsreg(cbind(r1, r2) ~ poly(v1, 2) + v2 + v3, data$frame)
  )
  for (fit in fits) {
    nested <- nested_cv(fit, outer)
    for (fold in 1:3) {
      inner <- update(fit, subset = outer != fold)
      expect_near(nested$predictions[outer == fold, ], predict(inner, data$frame[outer == fold, ]))
      expect_equal(nested$ncomp[fold], inner$ncomp)
    }
  }
  expect_equal(
    nested$q2,
    1 - mean(colSums((nested$predictions - data$y)^2) / apply(data$y, 2, var)) / 29
  )
  repeated <- withr::with_seed(1, nested_cv(fit, repeats = 2))
  expect_equal(mean(repeated$by_repeat^2), repeated$rmse^2)
  expect_match(printed(repeated), "repeated 2 times.*sd over repeats")
  expect_refusal(nested_cv(fit, 3, repeats = 2), "default shuffled folds")
  forward <- nested_cv(plsreg(data$x, data$y[, 1], cv = cv_forward(3)))
  expect_equal(which(is.na(forward$predictions)), 1:6)
  local_device()
  expect_equal(sum(plot(repeated)$ncomp$folds), 20)
})
