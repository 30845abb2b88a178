reference_distances <- function(model, x) {
  z <- model$standardize(x)
  scores <- z %*% model$r
  unname(cbind(
    colSums(t(scores)^2 / apply(model$scores, 2, var)),
    rowSums((z - tcrossprod(scores, model$p))^2)
  ))
}

test_that("T2, Q and leverage follow their definitions, in the fit and out of fold", {
  for (p in c(7, 50)) {
    data <- simulate(40, p)
    folds <- rep(1:5, 6)
    x <- data$x[1:30, ]
    y <- data$y[1:30]
    model <- reference_pls(x, y, 3)
    out_of_fold <- matrix(0, 30, 2)
    for (fold in 1:5) {
      own <- reference_pls(x[folds != fold, ], y[folds != fold], 3)
      out_of_fold[folds == fold, ] <- reference_distances(own, x[folds == fold, ])
    }
    for (route in c("rows", "columns", "xtx", "xxt", "nipals")) {
      fit <- plsreg(x, y, 3, cv = folds, method = if (route == "nipals") route else "auto")
      expect_near(with_tuning(diagnose(fit, type = "cv"), route = route)[c("t2", "q")], out_of_fold)
    }
    expect_near(
      diagnose(fit, data$x[31:40, ])[c("t2", "q")],
      reference_distances(model, data$x[31:40, ])
    )
    expect_near(diagnose(fit)$leverage, hat(model$scores))
    expect_near(diagnose(fit)$residual, residuals(fit))
    parts <- contributions(fit, 2, data$x[31:40, ])
    expect_near(
      colSums(parts[c("t2", "q")]),
      reference_distances(model, data$x[32, , drop = FALSE])
    )
  }
})

test_that("odd rows are marked and traced, and few clean ones are", {
  data <- simulate(2080, 150, 2)
  x <- data$x
  y <- data$y
  x[c(3, 2080), 20] <- x[c(3, 2080), 20] + 60
  y[c(5, 2079), 2] <- y[c(5, 2079), 2] + 8
  fit <- plsreg(x[1:80, ], y[1:80, ], 4)
  expect_true(diagnose(fit, type = "cv")$outlier[3])
  expect_true(diagnose(fit)$y_outlier[5])
  expect_lte(sum(diagnose(fit)$outlier), 3)
  new <- diagnose(fit, x[-(1:80), ], y[-(1:80), ])
  expect_true(new$outlier[2000] && new$y_outlier[1999])
  expect_lt(max(mean(new$outlier), mean(new$y_outlier)), 0.03)
  expect_equal(which.max(contributions(fit, 2080, x)$q), 20)
  expect_null(diagnose(fit, x[1:2, ])$residual)
  local_device()
  expect_equal(plot(new)$q, new$q)
  expect_equal(nrow(plot(contributions(fit, "3"))), 150)
})

test_that("diagnosis copes with full rank, no components, gaps and no rows", {
  data <- simulate(30, 4)
  full <- diagnose(plsreg(data$x, data$y, 4), simulate(50, 4)$x)
  expect_true(all(full$q < full$q_limit))
  expect_near(diagnose(plsreg(data$x, data$y, 0))$q, rowSums(scale(data$x)^2))
  gappy <- replace(data$x, c(2, 35), NA)
  fit <- plsreg(gappy, data$y, 2, na_action = "estimate")
  expect_false(anyNA(diagnose(fit)) || anyNA(diagnose(fit, type = "cv")))
  expect_equal(diagnose(fit)$q[2], sum(contributions(fit, 2)$q, na.rm = TRUE))
  expect_equal(which(is.na(diagnose(plsreg(data$x, data$y, 2), gappy)$outlier)), c(2, 5))
  expect_equal(nrow(diagnose(fit, data$x[0, ])), 0)
  expect_refusal(diagnose(fit, data$x, type = "cv"), "for training rows")
  expect_refusal(diagnose(fit, y = data$y), "needs `newdata`")
})

test_that("the limit of a sum of squares holds its level, skewed or not", {
  withr::local_seed(1)
  for (df in c(1, 4, 100)) {
    beyond <- replicate(
      150,
      pchisq(squares_limit(50 + rchisq(40, df), rep(1, 40), 40, 0.02) - 50, df, lower.tail = FALSE)
    )
    expect_lt(abs(mean(beyond) - 0.02), 0.01)
  }
})

test_that("intervals are the conformal quantile of out-of-fold errors, widened by leverage", {
  data <- simulate(40, 8)
  fit <- plsreg(data$x, data$y, 2)
  scores <- vapply(
    1:40,
    function(row) {
      model <- reference_pls(data$x[-row, ], data$y[-row], 2)
      own <- data$x[row, , drop = FALSE]
      abs(model$predict(own) - data$y[row]) / sqrt(1 + reference_distances(model, own)[1] / 38)
    },
    0
  )
  new <- rbind(data$x[1:2, ], 5 * data$x[1, ])
  inflation <- sqrt(1 + reference_distances(reference_pls(data$x, data$y, 2), new)[, 1] / 39)
  table <- predict(fit, new, interval = "prediction", level = 0.9)
  expect_near(table, predict(fit, new) + outer(sort(scores)[37] * inflation, c(0, -1, 1)))
  wide <- predict(fit, new, interval = "prediction", level = 0.9999)
  expect_true(all(is.finite(wide$upper) & wide$upper - wide$fit > max(scores)))
})

test_that("intervals cover, for several responses and with replicates", {
  data <- simulate(3100, 30, 2)
  table <- predict(
    plsreg(data$x[1:100, ], data$y[1:100, ]),
    data$x[-(1:100), ],
    interval = "prediction",
    level = 0.9
  )
  expect_equal(unique(table$response), c("r1", "r2"))
  expect_lt(
    abs(mean(c(data$y[-(1:100), ]) >= table$lower & c(data$y[-(1:100), ]) <= table$upper) - 0.9),
    0.05
  )
  scans <- replicate_scans(40)
  table <- predict(plsreg(scans$x, scans$y, 5), noise(500, 60, 9), interval = "prediction")
  expect_gt(mean(abs(noise(500, 1, 10) - table$fit) <= table$upper - table$fit), 0.85)
})
