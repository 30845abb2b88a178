# Every method on every kind of model and awkward shape: a result, or a refusal that says why.

shapes <- list(
  usual = simulate(24, 6),
  one_column = simulate(12, 1),
  wide = simulate(9, 40),
  three_rows = simulate(3, 4),
  noise = list(x = noise(20, 3), y = c(noise(20, 1, 5))),
  constant_column = list(x = cbind(noise(16, 2), 0.1), y = c(noise(16, 1) + 0.1 * noise(16, 1, 2))),
  exact = list(x = noise(16, 3), y = c(noise(16, 3) %*% 1:3))
)

fitters <- list(
  pls = function(x, y, ...) plsreg(x, y, ...),
  several = function(x, y, ...) plsreg(x, cbind(a = y, b = rev(y), flat = 1), ...),
  forward = function(x, y, ...) plsreg(x, y, ..., cv = cv_forward(3), weights = seq_along(y)),
  pcr = function(x, y, ...) pcreg(x, y, ...),
  kernel = function(x, y, ...) plsreg_kernel(x, y, kernel_rbf(widths = 2), ...),
  class = function(x, y, ...) plsclass(x, y > median(y), ...),
  slim = function(x, y, ...) slim(plsreg(x, y, ...))
)

methods <- alist(
  printed(summary(fit)),
  predict(fit, x),
  predict(fit, x[0, , drop = FALSE]),
  predict(fit, x, interval = "prediction"),
  fitted(fit, type = "cv"),
  residuals(fit),
  coef(fit),
  assess(fit),
  x_scores(fit, x),
  y_scores(fit),
  x_weights(fit),
  choose_ncomp(fit, "q2_residual"),
  printed(perm_test(fit, 3)),
  plot(anova(fit)),
  anova(fit, "classical"),
  plot(coef_test(fit)),
  confint(fit, method = "bootstrap", times = 5),
  vcov(fit, "classical"),
  vip_scores(fit),
  selectivity_ratio(fit),
  plot(diagnose(fit)),
  diagnose(fit, x),
  plot(contributions(fit, 1)),
  plot(nested_cv(fit, cv_venetian(3))),
  plot(compare_models(fit, list())),
  plot(orthogonalize(fit)),
  predict(slim(fit), x),
  model.frame(fit)
)

outcome <- function(code) {
  tryCatch(
    {
      suppressMessages(code)
      "done"
    },
    briskpls_error = function(refusal) "refused",
    condition = function(fault) conditionMessage(fault)
  )
}

faults_of <- function(fit, x) {
  panels <- lapply(names(model_panels(fit)), function(name) call("plot", quote(fit), name))
  calls <- c(methods, panels)
  frame <- environment()
  outcomes <- vapply(calls, function(call) outcome(eval(call, frame)), "")
  paste(vapply(calls, deparse1, ""), outcomes)[!outcomes %in% c("done", "refused")]
}

test_that("no method fails, warns or changes par() on any model", {
  skip_on_cran()
  withr::local_seed(1)
  local_device()
  settings <- par("mar", "mfrow", "cex", "mgp", "bty")
  for (shape in names(shapes)) {
    for (fitter in setdiff(names(fitters), if (shape == "three_rows") "class")) {
      for (ncomp in c(list(NULL), if (shape == "usual") 0:1)) {
        data <- shapes[[shape]]
        fit <- fitters[[fitter]](data$x, data$y, ncomp = ncomp)
        expect_equal(faults_of(fit, data$x), character(), label = paste(shape, fitter, ncomp))
      }
    }
  }
  expect_equal(par("mar", "mfrow", "cex", "mgp", "bty"), settings)
  skip_if_not_installed("lme4")
  for (shape in c("usual", "noise", "wide")) {
    data <- shapes[[shape]]
    fit <- plsreg_mixed(data$x, data$y, rep_len(1:4, nrow(data$x)), cv = cv_blocks(3))
    expect_equal(faults_of(fit, data$x), character(), label = paste(shape, "mixed"))
  }
})

test_that("every export refuses a misspelt argument", {
  fit <- plsreg(octane ~ ., cornell)
  for (name in setdiff(getNamespaceExports("briskpls"), c("compare_models", "merge_summaries"))) {
    first <- switch(c(names(formals(name)), "")[1], fit = list(fit), x = list(noise(4, 2)))
    expect_refusal(do.call(name, c(first, list(zz = 1))), "Unknown argument `zz`")
  }
})

test_that("the panels return what they draw", {
  local_device()
  data <- simulate(20, 5, 2)
  fit <- plsreg(data$x, data$y, 3)
  expect_near(plot(fit, "loadings", comps = 2:3)[3:4], x_loadings(fit)[, 2:3])
  expect_near(plot(fit, "weights", comps = 1)$comp1, x_weights(fit)[, 1])
  expect_near(plot(fit, "vip")$vip, vip_scores(fit))
  expect_near(plot(fit, "selectivity")$ratio, selectivity_ratio(fit))
  expect_near(plot(fit, "correlation")[3:4], cor(cbind(data$x, data$y), x_scores(fit)[, 1:2]))
  expect_near(plot(fit, "residuals")$residual, residuals(fit, type = "cv"))
  expect_near(plot(fit, "tu", comps = 2), cbind(x_scores(fit)[, 2], y_scores(fit)[, 2]))
  expect_near(plot(fit, "explained")$r2y, component_table(fit)$r2y)
  expect_near(plot(fit, "outliers")$q, diagnose(fit, type = "cv")$q)
  expect_equal(cor(plot(fit, "biplot")$comp2[1:5], x_loadings(fit)[, 2]), 1)
  intervals <- plot(fit, "intervals", response = 1)
  expect_true(all(
    intervals$observed >= intervals$lower - 1e-9 & intervals$observed <= intervals$upper + 1e-9
  ))
  classes <- plsclass(Species ~ ., iris)
  expect_equal(plot(classes)$confusion$rows, c(confusion_matrix(classes)))
  expect_match(score_title(classes, "Scores"), "CV accuracy 98%")
})
