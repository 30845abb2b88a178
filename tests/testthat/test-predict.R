data <- simulate(20, 5)
x <- data$x
fits <- list(
  plsreg(x, data$y, 3),
  plsreg(as.data.frame(x), data$y, 3),
  plsreg(r1 ~ ., data$frame, ncomp = 3),
  plsreg(r1 ~ block, data.frame(r1 = data$y, block = I(x)), ncomp = 3)
)
expected <- drop(reference_pls(x, data$y, 3)$predict(x))

test_that("columns are matched by name, and by position only without names", {
  for (fit in fits) {
    expect_near(predict(fit, cbind(extra = 1, x[, 5:1])), expected)
    expect_near(predict(fit, data.frame(id = "a", x[, 5:1])), expected)
    expect_near(predict(fit, unname(x)), expected)
    expect_refusal(predict(fit, x[, -2]), "lacks the column \"v2\"")
    expect_refusal(predict(fit, data$frame[-2]), "lacks the column \"v2\"")
    expect_refusal(predict(fit, cbind(x, v1 = 0)), "more than one column named \"v1\"")
    expect_refusal(predict(fit, unname(x)[, -1]), "4 columns, but the model needs 5")
    expect_refusal(predict(fit, transform(data$frame, v3 = "high")), "text in column \"v3\"")
  }
  expect_near(predict(fits[[4]], data.frame(block = I(x[, 5:1]))), expected)
  expect_near(predict(fits[[1]], data.frame(id = 1, block = I(x))), expected)
  expect_near(predict(plsreg(unname(x), data$y, 3), as.data.frame(x)), expected)
})

test_that("duplicate training names match only in the same order", {
  colnames(x)[2] <- "v1"
  for (table in list(x, data.frame(x, check.names = FALSE))) {
    fit <- plsreg(table, data$y, 3)
    expect_near(predict(fit, table), expected)
    expect_refusal(predict(fit, x[, 5:1]), "more than one column named \"v1\"")
  }
})

test_that("names that read.csv() changed still match", {
  colnames(x) <- 1100 + 1:5
  expect_near(predict(plsreg(x, data$y, 3), data.frame(x[, 5:1])), expected)
  expect_near(predict(plsreg(data.frame(x), data$y, 3), x[, 5:1]), expected)
})

test_that("predictors are never read from the workspace", {
  assign("v2", x[, 2], globalenv())
  withr::defer(rm("v2", envir = globalenv()))
  for (formula in list(r1 ~ v1 + v2, r1 ~ v1 + exp(v2))) {
    expect_refusal(
      predict(plsreg(formula, data$frame[-2]), data$frame[-2]),
      "lacks the column \"v2\""
    )
  }
})

test_that("factor levels are matched by label", {
  frame <- cbind(data$frame, f = gl(2, 10, labels = c("a", "b")))
  for (formula in list(r1 ~ ., r1 ~ v1 * f)) {
    fit <- plsreg(formula, frame, ncomp = 2)
    expect_near(predict(fit, transform(frame, f = factor(f, c("z", "b", "a")))), fitted(fit))
    expect_near(predict(fit, transform(frame[20, ], f = "b")), fitted(fit)[20])
    expect_identical(
      predict(fit, transform(frame[1, ], f = NA)),
      c(`1` = NA_real_),
      ignore_attr = TRUE
    )
    expect_refusal(predict(fit, transform(frame, f = "new")), "\"new\", not seen in training")
  }
})

test_that("one row, a vector and no rows all work", {
  for (fit in fits) {
    expect_near(predict(fit, x[2, ]), expected[2])
    expect_near(predict(fit, x[2, 5:1]), expected[2])
    expect_near(predict(fit, data$frame[2, ]), expected[2])
    expect_identical(predict(fit, x[0, ]), numeric())
    expect_length(predict(fit, data$frame[0, ]), 0)
  }
  several <- plsreg(linnerud[1:3], linnerud[4:6], 1)
  expect_identical(
    dimnames(predict(several, mtcars[0, 1:3] |> setNames(names(linnerud)[1:3])))[[2]],
    names(linnerud)[4:6]
  )
  expect_named(predict(plsreg(mpg ~ ., mtcars), mtcars), rownames(mtcars))
})

test_that("a missing cell spoils its own row only, and an infinite one is an error", {
  for (fit in fits) {
    predicted <- predict(fit, replace(x, c(3, 40), c(NA, NaN)))
    expect_identical(predicted[c(3, 20)], c(NA_real_, NA_real_))
    expect_near(predicted[-c(3, 20)], expected[-c(3, 20)])
    expect_refusal(predict(fit, replace(x, 23, Inf)), "row 3, column \"v2\"")
  }
})

test_that("coefficients reproduce predictions under every scaling", {
  data <- simulate(20, 5, 2)
  for (scale in list(TRUE, FALSE, "pareto")) {
    fit <- plsreg(data$x, data$y, 3, scale = scale)
    for (h in 0:3) {
      expect_near(cbind(1, data$x) %*% coef(fit, h), predict(fit, data$x, h))
    }
    standardized <- cbind(1, scale(data$x)) %*% coef(fit, standardized = TRUE)
    expect_near(standardized, scale(fitted(fit), colMeans(data$y), apply(data$y, 2, sd)))
  }
})

test_that("a model is a plain list that survives saving", {
  holds_only_data <- function(part) {
    !is.environment(part) &&
      !is.function(part) &&
      typeof(part) != "externalptr" &&
      all(vapply(
        c(if (is.recursive(part)) as.list(unclass(part)), attributes(part)),
        holds_only_data,
        NA
      ))
  }
  fit <- do.call(plsreg, list(r1 ~ poly(v1, 2) + ., data$frame))
  expect_true(holds_only_data(fit))
  expect_identical(predict(unserialize(serialize(fit, NULL)), data$frame), predict(fit, data$frame))
  fit$format <- 99L
  expect_refusal(predict(fit, data$frame), "later version")
})

test_that("assess() follows its definitions", {
  fit <- plsreg(cbind(fat, water) ~ spectra, tecator[1:150, ], ncomp = 8)
  test <- tecator[151:215, ]
  predicted <- predict(fit, test)[, "water"]
  error <- predicted - test$water
  table <- assess(fit, test)
  expect_near(
    table[2, -1],
    c(
      65,
      sqrt(mean(error^2)),
      mean(abs(error)),
      mean(error),
      sd(error),
      1 - sum(error^2) / (64 * var(test$water)),
      cor(predicted, test$water),
      coef(lm(predicted ~ test$water))[2],
      sd(test$water) / sd(error)
    )
  )
  expect_equal(assess(fit, test$spectra, test[c("water", "protein", "fat")]), table)
  expect_identical(assess(fit, transform(test, fat = replace(fat, 1, NA)))$n, c(64L, 65L))
  expect_near(assess(fit)$rmse, sqrt(colMeans(residuals(fit, type = "cv")^2)))
  expect_refusal(assess(fit, test$spectra), "Give the observed values")
  expect_refusal(assess(fit, test, test$fat), "1 column")
  expect_refusal(assess(fit, test, test[1:3, 1:2]), "65 rows, but `y` has 3")
})

test_that("columns are found among others in any order and encoding, and never guessed", {
  withr::local_seed(1)
  data <- simulate(20, 30)
  colnames(data$x) <- c("caf\u00e9", paste0("v", 2:30))
  frame <- data.frame(data$x, data$y)
  names(frame) <- iconv(c(colnames(data$x), "\u00e9t\u00e9"), "UTF-8", "latin1")
  formula <- stats::as.formula(call("~", as.name("\u00e9t\u00e9"), quote(.)))
  fit <- plsreg(formula, frame, ncomp = 3)
  expected <- fitted(plsreg(data$x, data$y, 3))
  expect_near(fitted(fit), expected)
  for (extras in c(1, 3, 40)) {
    others <- matrix(0, 20, extras, dimnames = list(NULL, paste0("other", seq_len(extras))))
    offered <- data.frame(frame[1:10], others, frame[11:30], check.names = FALSE)
    expect_near(predict(fit, offered), expected)
    expect_near(predict(fit, offered[sample(length(offered))]), expected)
    expect_refusal(predict(fit, cbind(offered, v7 = 0)), "more than one column named \"v7\"")
    names(offered)[1] <- enc2utf8(names(offered)[1])
    expect_near(predict(fit, offered), expected)
  }
  names(frame)[3] <- "v2"
  twice <- plsreg(formula, frame, ncomp = 3)
  expect_near(predict(twice, frame), expected)
  expect_refusal(predict(twice, rev(frame)), "cannot be matched by name")
})

test_that("figures that a constant or no rows leave undefined are missing", {
  data <- simulate(30, 5, 2)
  fit <- plsreg(data$x, data$y, 2)
  level <- assess(fit, data$x, matrix(1e6 / 3, 30, 2))
  expect_true(all(is.na(level[c("r2", "r", "slope")])))
  expect_true(all(is.na(assess(fit, data$x, data$y, ncomp = 0)$r)))
  none <- assess(fit, data$x[0, ], unname(data$y)[0, ])
  expect_identical(none$n, c(0L, 0L))
  expect_true(all(is.na(none[-(1:2)])))
})
