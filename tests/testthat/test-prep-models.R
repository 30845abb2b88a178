x <- exp(simulate(24, 12)$x / 10)
y <- simulate(24, 12)$y
folds <- rep(1:4, 6)
gappy <- replace(x, c(3, 30, 77, 100, 101), NA)
learning <- list(
  list(prep_msc(), x),
  list(prep_emsc(), x),
  list(prep_pqn(), x),
  list(prep_boxcox(), x),
  list(prep_impute(), gappy),
  list(prep_impute("half_min"), gappy),
  list(list(prep_snv(), prep_msc(), prep_range(c(2, 9)), prep_savgol(5)), x)
)

test_that("validation equals a loop that learns the steps from each fold's training rows", {
  for (case in learning) {
    by_hand <- function(x, y, ncomp, weights) {
      learnt <- prep_fit(case[[1]], x)
      model <- reference_pls(predict(learnt, x), y, ncomp)
      list(predict = function(new, h) model$predict(predict(learnt, new), h))
    }
    fit <- plsreg(case[[2]], y, 3, cv = folds, prep = case[[1]])
    expect_near(out_of_fold(fit, 3), reference_cv(case[[2]], y, 3, folds, fitter = by_hand))
    expect_near(
      predict(fit, case[[2]][2:6, ]),
      by_hand(case[[2]], y, 3)$predict(case[[2]][2:6, ], 3)
    )
    expect_near(cbind(1, prep_apply(case[[1]], case[[2]])) %*% coef(fit), fitted(fit))
  }
})

test_that("a held-out row does not move the predictions of the others in its fold", {
  for (case in learning) {
    changed <- case[[2]]
    changed[1, ] <- rev(x[2, ]) * (1:12) / 20
    predictions <- lapply(list(case[[2]], changed), function(x) {
      fitted(plsreg(x, y, 3, cv = folds, prep = case[[1]]), type = "cv")
    })
    expect_near(predictions[[1]][folds == 1][-1], predictions[[2]][folds == 1][-1], 1e-10)
    expect_gt(max(abs(predictions[[1]] - predictions[[2]])[folds != 1]), 1e-4)
  }
})

test_that("whole-number weights teach a step as repeated rows do", {
  weights <- rep(0:2, 8)
  rows <- rep(1:24, weights)
  for (case in learning) {
    fit <- plsreg(case[[2]], y, 2, weights = weights, prep = case[[1]])
    expect_near(
      fitted(fit),
      predict(plsreg(case[[2]][rows, ], y[rows], 2, prep = case[[1]]), case[[2]]),
      1e-7
    )
  }
})

test_that("steps let other predictors by", {
  frame <- data.frame(heat = y + noise(24, 1), spectra = I(x), site = factor(folds), y)
  fit <- plsreg(y ~ ., frame, ncomp = 3, prep = list(prep_range(c(2, 11)), prep_msc()))
  frame$spectra <- prep_apply(prep_msc(), x[, 2:11])
  expect_near(coef(fit), coef(plsreg(y ~ ., frame, ncomp = 3)))
  expect_match(printed(fit), "MSC; not applied to \"heat\", \"site2\"")
  wide <- data.frame(heat = frame$heat, `colnames<-`(x, 1:12 * 2 + 900))
  expect_near(prep_apply(prep_snv(), wide), cbind(wide$heat, prep_apply(prep_snv(), x)))
  expect_near(
    fitted(plsreg(
      y ~ log(x) + poly(heat, 2),
      list(y = y, x = cbind(x, x^2), heat = wide$heat),
      2,
      prep = prep_snv()
    )),
    fitted(plsreg(cbind(prep_apply(prep_snv(), log(cbind(x, x^2))), poly(wide$heat, 2)), y, 2))
  )
  expect_refusal(
    plsreg(y ~ a + b, list(y = y, a = x, b = x), prep = prep_snv()),
    "several matrix columns"
  )
})

test_that("steps treat the whole of an axis that passes through zero", {
  spectra <- matrix(sin(seq_len(400)), 4)
  treated <- t(scale(t(spectra)))
  for (shifts in list((-5:94) / 10, (94:-5) / 10, -1:98)) {
    for (names in list(shifts, make.names(shifts))) {
      named <- data.frame(heat = 1:4, `colnames<-`(spectra, names), check.names = FALSE)
      expect_near(prep_apply(prep_snv(), named[-1]), treated)
      expect_near(prep_apply(prep_snv(), named), cbind(1:4, treated))
      expect_equal(prep_fit(prep_snv(), named)$chain$axis$values, shifts)
    }
  }
  numbered <- data.frame(X.1 = 1:4, `colnames<-`(spectra, 901:1000))
  expect_near(prep_apply(prep_snv(), numbered), cbind(1:4, treated))
})

test_that("missing and infinite cells matter only where they reach a step or the model", {
  expect_refusal(plsreg(gappy, y, prep = prep_snv()), "row 3, column \"v1\"")
  expect_refusal(plsreg(gappy, y, prep = prep_snv(), na_action = "estimate"), "would spread: SNV")
  expect_refusal(prep_apply(list(prep_snv(), prep_impute()), gappy), "would spread: SNV")
  expect_equal(nobs(plsreg(gappy, y, prep = prep_impute(), na_action = "omit")), 24)
  expect_near(
    fitted(plsreg(gappy, y, 2, prep = prep_log(), na_action = "estimate")),
    fitted(plsreg(log(gappy), y, 2, na_action = "estimate"))
  )
  spoilt <- replace(gappy, 1, Inf)
  fit <- plsreg(spoilt, y, 2, prep = list(prep_range(c(6, 12)), prep_snv(), prep_impute()))
  expect_near(predict(fit, spoilt), fitted(plsreg(x[, 6:12], y, 2, prep = prep_snv())))
  expect_equal(is.na(predict(fit, replace(x[1:3, ], 35, NA))), c(FALSE, TRUE, FALSE))
  expect_refusal(
    predict(fit, replace(x[1:3, ], 35, Inf)),
    "infinite value in row 2, column \"v12\""
  )
  expect_true(is.na(predict(plsreg(gappy, y, 2, prep = prep_impute()), x[1, ] * NA)))
})

test_that("the axis reaches the plots", {
  local_device()
  fit <- plsreg(unname(x), y, 2, prep = prep_range(c(905, 920), axis = 900 + 2 * (1:12)))
  expect_equal(plot(fit, "coefficients")$position, seq(906, 920, 2))
  expect_equal(unique(plot(fit, "spectra")$position), seq(906, 920, 2))
  expect_named(coef(fit)[2:3], c("x3", "x4"))
})

test_that("models and chains are compared on the first model's folds", {
  first <- plsreg(x, y, cv = folds, prep = prep_snv())
  table <- compare_models(first, none = list(), prep_msc(), other = plsreg(x, y, 2, scale = FALSE))
  alone <- list(
    first,
    update(first, prep = NULL),
    update(first, prep = prep_msc()),
    plsreg(x, y, 2, cv = folds, scale = FALSE)
  )
  expected <- do.call(rbind, lapply(alone, function(fit) component_table(fit)[fit$ncomp + 1, ]))
  columns <- c("ncomp", "rmse", "rmsecv", "q2")
  expect_near(table[columns], expected[columns])
  expect_equal(table$model, c("first", "none", "MSC", "other"))
  expect_near(predict(attr(table, "models")$MSC, x), fitted(alone[[3]]))
  expect_near(coef(update(attr(table, "models")$MSC)), coef(alone[[3]]))
  expect_match(printed(table), "4 given folds.*least error")
  expect_equal(
    compare_models(list(a = first), cv = cv_loo())$q2,
    max(component_table(update(first, cv = NULL))$q2)
  )
  local_device()
  expect_equal(plot(table)$rmsecv[1:3], component_table(first)$rmsecv[1:3])
})

test_that("a comparison keeps any model's groups, and refuses other data", {
  scans <- replicate_scans()
  leaky <- plsreg(scans$x, scans$y, cv = cv_loo())
  expect_lt(max(compare_models(leaky, update(leaky, groups = scans$group))$q2), 0.3)
  expect_refusal(compare_models(leaky, plsreg(x, y)), "other rows or responses")
  expect_refusal(compare_models(leaky, 3), "must be a step")
  expect_refusal(compare_models(leaky, prep = list(prep_snv(), prep_msc())), "one chain or several")
  expect_refusal(compare_models(), "at least one")
  expect_refusal(compare_models(plsreg(gappy, y, prep = prep_impute()), list()), "missing cell")
})
