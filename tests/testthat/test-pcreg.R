reference_pcr <- function(x, y, ncomp, weights = NULL, scale = TRUE) {
  weights <- weights %||% rep(1, nrow(x))
  scaler <- reference_scaler(x, weights, TRUE, scale)
  directions <- svd(reference_standardize(x, scaler) * sqrt(weights))$v
  list(predict = function(new, h = ncomp) {
    design <- function(rows) {
      cbind(1, reference_standardize(rows, scaler) %*% directions[, seq_len(h)])
    }
    design(new) %*% lm.wfit(design(x), y, weights)$coefficients
  })
}

test_that("every route agrees with a plain SVD, in the fit and out of fold", {
  for (shape in list(c(40, 6, 1), c(30, 90, 2), c(150, 120, 1))) {
    data <- simulate(shape[1], shape[2], shape[3])
    folds <- rep_len(1:4, shape[1])
    for (scale in c(TRUE, FALSE)) {
      weights <- if (scale) rep_len(1:3, shape[1])
      expected <- reference_cv(
        data$x,
        data$y,
        6,
        folds,
        weights,
        scale = scale,
        fitter = reference_pcr
      )
      for (route in c("rows", "columns", "xtx", "xxt")) {
        fit <- with_tuning(
          pcreg(data$x, data$y, 6, cv = folds, scale = scale, weights = weights),
          route = route,
          thread_work = 1
        )
        expect_near(out_of_fold(fit, 6), expected, 1e-8)
        expect_near(
          predict(fit, data$x),
          reference_pcr(data$x, data$y, 6, weights, scale)$predict(data$x),
          1e-8
        )
        expect_equal(fit$rerouted, 0)
      }
    }
  }
})

test_that("it matches pls::pcr()", {
  peer <- pls::pcr(octane ~ NIR, 12, data = pls::gasoline, validation = "LOO")
  fit <- pcreg(octane ~ NIR, pls::gasoline, 12, cv = cv_loo(), scale = FALSE)
  expect_near(component_table(fit)$press[-1], peer$validation$PRESS, 1e-8)
  expect_near(coef(fit), coef(peer, intercept = TRUE), 1e-8)
  expect_near(abs(x_scores(fit)), abs(unclass(peer$scores)), 1e-8)
  expect_near(x_weights(fit), x_loadings(fit), 1e-8)
  expect_near(100 * diff(component_table(fit)$r2x), pls::explvar(peer))
  expect_true(all(y_loadings(fit) > 0))
})

test_that("at full rank it is least squares, however collinear or tied the columns", {
  expect_near(fitted(pcreg(fat ~ spectra, tecator, 100)), fitted(lm(fat ~ spectra, tecator)), 1e-7)
  design <- as.matrix(expand.grid(a = c(-1, 1), b = c(-1, 1), c = c(-1, 1), d = c(-1, 1)))
  y <- c(noise(16, 1))
  expect_near(coef(pcreg(design, y, 4)), coef(lm(y ~ design)))
  expect_message(fit <- pcreg(cbind(design, design[, 1] + design[, 2], 3), y, 6), "Stopped at 4")
  expect_near(fitted(fit), fitted(lm(y ~ design)))
  x <- noise(16, 5) * rep(10^c(-4, -2, 0, 2, 4), each = 16)
  expect_near(fitted(pcreg(x, y, 5, scale = FALSE)), fitted(lm(y ~ x)), 1e-8)
  expect_refusal(pcreg(replace(x, 1, NA), y, na_action = "estimate"), "needs NIPALS")
})
