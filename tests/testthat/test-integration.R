frame <- as.data.frame(simulate(40, 4)$x)
frame$y <- simulate(40, 4)$y
frame$kind <- factor(rep(c("a", "b", "c", "d"), 10))

test_that("formula() and model.frame() are lm's", {
  for (formula in c(y ~ ., log(y + 9) ~ v1 + poly(v2, 2) + kind, y ~ v1 * kind + v3)) {
    peer <- lm(formula, frame[-1, ])
    fit <- plsreg(formula, frame, ncomp = 2, subset = -1)
    expect_equal(deparse(formula(fit)), deparse(formula(peer)))
    expect_equal(model.frame(fit)[names(model.frame(peer))], model.frame(peer), ignore_attr = TRUE)
    expect_equal(row.names(model.frame(fit)), row.names(model.frame(peer)))
  }
  expect_equal(
    deparse(formula(plsreg(y ~ . - v1 + v2:v3, frame, ncomp = 1))),
    "y ~ v2 + v3 + v4 + kind + v2:v3"
  )
  x <- as.matrix(frame[1:4])
  fit <- plsreg(x, frame$y, 2, prep = prep_snv(), weights = rep(1, 40))
  expect_equal(model.frame(fit)$x, x)
  expect_named(model.frame(fit), c("y", "x", "(weights)"))
  expect_equal(deparse(formula(fit)), "y ~ x")
  expect_equal(
    model.frame(plsreg(fat ~ spectra, tecator, ncomp = 1))$spectra,
    tecator$spectra,
    ignore_attr = "class"
  )
})

test_that("the tidiers give lm's figures at full rank", {
  skip_if_not_installed("generics")
  frame$y <- frame$y + c(noise(40, 1))
  fit <- plsreg(y ~ ., frame, ncomp = 7)
  peer <- lm(y ~ ., frame)
  table <- generics::tidy(fit, conf.int = TRUE)
  expect_equal(setNames(table$estimate, table$term), coef(peer))
  expect_equal(table$conf.low[-1], confint(fit)$lower)
  expect_true(all(is.na(generics::tidy(slim(fit))$p.value)))
  expect_near(
    generics::glance(fit)[c("r.squared", "sigma", "nobs")],
    c(summary(peer)$r.squared, sigma(peer), 40)
  )
  expect_near(generics::augment(fit)[c(".fitted", ".resid")], cbind(fitted(peer), resid(peer)))
  expect_named(
    generics::augment(fit, frame[-5], interval = "prediction"),
    c(names(frame)[-5], ".fitted", ".lower", ".upper")
  )
  weighted <- update(fit, ncomp = 2, weights = rep(0:1, 20))
  expect_near(generics::augment(weighted)$.resid, residuals(weighted)[c(FALSE, TRUE)])
  several <- plsreg(cbind(y, v1) ~ ., frame, ncomp = 2)
  expect_equal(generics::tidy(several)$response, rep(c("y", "v1"), each = 7))
  expect_near(generics::augment(several, frame)$.resid_v1, residuals(several)[, "v1"])
  classes <- plsclass(Species ~ ., iris)
  expect_near(generics::augment(classes)$.prob_setosa, predict(classes, iris, type = "prob")[, 1])
  expect_equal(generics::glance(classes)$balanced_accuracy, assess(classes)$balanced_accuracy)
})

test_that("pls's generics give pls's figures, and no export clashes", {
  suppressMessages(withr::local_package("pls"))
  train <- pls::gasoline[1:50, ]
  test <- pls::gasoline[51:60, ]
  peer <- pls::plsr(octane ~ NIR, 4, data = train, validation = "LOO")
  fit <- plsreg(octane ~ NIR, train, ncomp = 4, cv = cv_loo(), scale = FALSE)
  expect_near(abs(unclass(pls::scores(fit))), abs(unclass(pls::scores(peer))))
  expect_near(abs(unclass(pls::loadings(fit))), abs(unclass(pls::loadings(peer))))
  expect_near(pls::explvar(pls::scores(fit)), pls::explvar(peer))
  expect_equal(
    pls::RMSEP(fit, c("train", "CV", "test"), test)$val,
    pls::RMSEP(peer, c("train", "CV", "test"), test)$val
  )
  expect_equal(pls::RMSEP(fit)$val, pls::RMSEP(peer, "CV")$val)
  expect_length(intersect(getNamespaceExports("briskpls"), getNamespaceExports("pls")), 0)
})

# Runs `code` in this process, and again on two workers.
here_and_on_workers <- function(code) {
  here <- code()
  if (requireNamespace("future", quietly = TRUE)) {
    previous <- future::plan(future::multisession, workers = 2)
    on.exit(future::plan(previous))
    expect_equal(code(), here)
  }
  here
}

folds <- rep(1:3, length.out = 215)

test_that("caret tunes every count from one fit, also on workers", {
  skip_on_cran()
  skip_if_not_installed("caret")
  skip_if_not_installed("doParallel")
  control <- caret::trainControl(
    "cv",
    index = lapply(c(a = 1, b = 2, c = 3), function(k) which(folds != k))
  )
  train <- function() {
    caret::train(
      tecator$spectra,
      tecator$fat,
      caret_model(),
      tuneLength = 6,
      trControl = control,
      prep = prep_msc()
    )
  }
  tuned <- train()
  fit <- plsreg(tecator$spectra, tecator$fat, 6, cv = folds, prep = prep_msc())
  expected <- sapply(1:6, function(h) mean(sqrt(tapply(residuals(fit, h, "cv")^2, folds, mean))))
  expect_equal(tuned$results$RMSE, expected)
  expect_near(predict(tuned, tecator$spectra), fitted(fit, tuned$bestTune$ncomp))
  expect_near(
    caret::varImp(tuned, scale = FALSE)$importance$Overall,
    vip_scores(fit, tuned$bestTune$ncomp)
  )
  classes <- withr::with_seed(
    1,
    caret::train(
      Species ~ .,
      iris,
      caret_model(),
      trControl = caret::trainControl("cv", 3, classProbs = TRUE)
    )
  )
  expect_gt(max(classes$results$Accuracy), 0.9)
  expect_named(predict(classes, iris, "prob"), levels(iris$Species))
  cluster <- parallel::makeCluster(2)
  withr::defer({
    foreach::registerDoSEQ()
    parallel::stopCluster(cluster)
  })
  doParallel::registerDoParallel(cluster)
  expect_equal(train()$results$RMSE, expected)
})

test_that("parsnip fits, predicts and serves every count", {
  skip_on_cran()
  skip_if_not_installed("parsnip")
  spec <- parsnip::set_engine(parsnip::pls("regression", num_comp = 4), "briskpls", scale = FALSE)
  model <- parsnip::fit(spec, y ~ ., frame)
  fit <- plsreg(y ~ ., frame, ncomp = 4, scale = FALSE)
  expect_near(predict(model, frame)$.pred, fitted(fit))
  expect_near(
    parsnip::multi_predict(model, frame, num_comp = c(3, 1))$.pred[[12]]$.pred,
    c(fitted(fit, 1)[12], fitted(fit, 3)[12])
  )
  classes <- parsnip::fit(parsnip::pls("classification", engine = "briskpls"), Species ~ ., iris)
  expect_near(
    predict(classes, iris, type = "prob"),
    predict(plsclass(Species ~ ., iris), iris, type = "prob")
  )
  expect_named(
    parsnip::multi_predict(classes, iris[1:2, ], "class", 1:2)$.pred[[1]],
    c("num_comp", ".pred_class")
  )
})

test_that("tune_grid() tunes the count, also on workers", {
  skip_on_cran()
  skip_if_not_installed("tune")
  withr::local_seed(1)
  meat <- data.frame(fat = tecator$fat, tecator$spectra)
  resamples <- rsample::manual_rset(
    lapply(1:3, function(k) {
      rsample::make_splits(list(analysis = which(folds != k), assessment = which(folds == k)), meat)
    }),
    c("a", "b", "c")
  )
  spec <- parsnip::pls("regression", num_comp = tune::tune(), engine = "briskpls")
  errors <- here_and_on_workers(function() {
    metrics <- tune::collect_metrics(tune::tune_grid(
      spec,
      fat ~ .,
      resamples,
      grid = data.frame(num_comp = 1:5)
    ))
    metrics$mean[metrics$.metric == "rmse"]
  })
  fit <- plsreg(fat ~ ., meat, ncomp = 5, cv = folds)
  expect_equal(
    errors,
    sapply(1:5, function(h) mean(sqrt(tapply(residuals(fit, h, "cv")^2, folds, mean))))
  )
})
