expect_matches_refit <- function(data, ncomp, folds, ..., tolerance = 1e-9) {
  fit <- plsreg(data$x, data$y, ncomp, cv = folds, ...)
  expect_near(out_of_fold(fit, ncomp), reference_cv(data$x, data$y, ncomp, folds, ...), tolerance)
  expected <- reference_pls(data$x, data$y, ncomp, ...)$predict(data$x)
  expect_near(predict(fit, data$x), expected, tolerance)
  expect_near(fitted(fit), expected, tolerance)
  fit
}

routes_for <- function(x) if (nrow(x) > ncol(x)) c("rows", "xtx") else c("rows", "columns", "xxt")

test_that("every route and kernel variant agrees with a plain refit on random problems", {
  withr::local_seed(1)
  withr::local_options(briskpls.threads = 2)
  for (case in 1:24) {
    n <- sample(14:70, 1)
    p <- if (case %% 2 == 0) sample(5:12, 1) else n + sample(60, 1)
    data <- simulate(n, p, sample(c(1, 1, 2, 5), 1), seed = case)
    folds <- sample(rep_len(seq_len(sample(c(2, 3, 7, n), 1)), n))
    settings <- list(
      center = runif(1) < 0.8,
      scale = sample(list(TRUE, FALSE, "pareto"), 1)[[1]],
      weights = if (runif(1) < 0.4) runif(n, 0.2, 3),
      method = sample(c("auto", "simpls"), 1)
    )
    for (route in routes_for(data$x)) {
      fit <- with_tuning(
        do.call(expect_matches_refit, c(list(data, 4, folds), settings)),
        route = route,
        kernels = sample(.Call(ffi_kernel_names), 1),
        thread_work = sample(c(1, 1e12), 1),
        tuned_blas = runif(1) < 0.5
      )
      expect_identical(c(fit$route, fit$rerouted), c(route, "0"))
    }
    settings$method <- "nipals"
    do.call(expect_matches_refit, c(list(data, 4, folds), settings))
  }
})

test_that("kernel variants, threads and both kinds of BLAS agree past every panel size", {
  for (data in list(simulate(4500, 37, 2), simulate(70, 1100, 2), simulate(530, 560))) {
    folds <- rep_len(1:3, nrow(data$x))
    expected <- reference_cv(data$x, data$y, 3, folds)
    for (route in routes_for(data$x)) {
      for (kernels in .Call(ffi_kernel_names)) {
        for (threads in 1:2) {
          withr::local_options(briskpls.threads = threads)
          fit <- with_tuning(
            plsreg(data$x, data$y, 3, cv = folds),
            route = route,
            kernels = kernels,
            tuned_blas = threads == 1
          )
          expect_near(out_of_fold(fit, 3), expected)
        }
      }
    }
  }
})

test_that("one vector's product with half of a large cross-product is whole", {
  for (size in 400:404) {
    for (data in list(simulate(size, 410), simulate(410, size))) {
      route <- if (nrow(data$x) == size) "xxt" else "xtx"
      withr::local_options(briskpls.threads = 1 + size %% 3)
      fit <- with_tuning(
        plsreg(data$x, data$y, 3),
        route = route,
        kernels = rep_len(.Call(ffi_kernel_names), 404)[size],
        thread_work = 1
      )
      expect_identical(c(fit$route, fit$rerouted), c(route, "0"))
      expect_near(fitted(fit), reference_pls(data$x, data$y, 3)$predict(data$x))
    }
  }
})

test_that("folds in several batches agree with a refit", {
  for (data in list(simulate(130, 6), simulate(110, 120))) {
    expected <- reference_cv(data$x, data$y, 3, seq_along(data$y), scale = FALSE)
    for (route in routes_for(data$x)) {
      fit <- with_tuning(
        plsreg(data$x, data$y, 3, cv = cv_loo(), scale = FALSE),
        route = route,
        kernels = "portable",
        tuned_blas = TRUE
      )
      expect_near(out_of_fold(fit, 3), expected)
    }
  }
})

test_that("the shortcut on principal axes agrees with a refit", {
  withr::local_seed(3)
  for (case in 1:16) {
    n <- sample(20:70, 1)
    data <- simulate(n, c(sample(8:15, 1), n, n + 40)[case %% 3 + 1], sample(c(1, 1, 3), 1), case)
    data$x[, 2] <- if (case %% 4 == 0) 7 else data$x[, 2]
    fit <- with_tuning(
      expect_matches_refit(
        data,
        4,
        sample((seq_len(n) - 1) %/% sample(3, 1)),
        scale = FALSE,
        center = runif(1) < 0.7,
        method = sample(c("auto", "simpls"), 1)
      ),
      route = "axes",
      kernels = sample(.Call(ffi_kernel_names), 1),
      thread_work = sample(c(1, 1e12), 1),
      tuned_blas = runif(1) < 0.5
    )
    expect_identical(c(fit$route, fit$rerouted), c("axes", "0"))
  }
})

test_that("the shortcut gives up the folds whose axes rounding has spoilt", {
  spread <- function(x, decades) x * rep(10^seq(0, -decades, length.out = ncol(x)), each = nrow(x))
  cases <- list(
    list(x = spread(noise(30, 40), 8), ncomp = 24),
    list(x = spread(noise(40, 12), 8), ncomp = 12),
    list(x = cbind(noise(30, 4), 1e-9 * noise(30, 40, 3)), ncomp = 6),
    list(x = cbind(noise(40, 4), 1e-9 * noise(40, 4, 3)), ncomp = 6),
    list(x = replace(noise(30, 40), 1, 1e9), ncomp = 3)
  )
  for (case in cases) {
    y <- noise(nrow(case$x), 1, 2)
    on_route <- function(route) {
      with_tuning(plsreg(case$x, y, case$ncomp, cv = cv_loo(), scale = FALSE), route = route)
    }
    fit <- on_route("axes")
    expect_identical(fit$route, "axes")
    expect_gt(fit$rerouted, 0)
    expect_near(out_of_fold(fit, case$ncomp), out_of_fold(on_route("rows"), case$ncomp), 1e-7)
  }
})

test_that("the shortcut stops at the rank of collinear and constant columns", {
  data <- simulate(40, 5)
  x <- cbind(data$x, 3, data$x[, 1] - data$x[, 2])
  fit <- with_tuning(
    suppressMessages(plsreg(x, data$y, 7, cv = cv_loo(), scale = FALSE)),
    route = "axes"
  )
  least_squares <- lm(data$y ~ data$x)
  expect_identical(fit$route, "axes")
  expect_near(residuals(fit, type = "cv"), rstandard(least_squares, type = "predictive"))
})

test_that("the shortcut keeps the stated accuracy on Tecator", {
  for (rows in list(1:120, 1:70)) {
    x <- tecator$spectra[rows, ]
    y <- tecator$fat[rows]
    fit <- with_tuning(plsreg(x, y, 30, cv = cv_loo(), scale = FALSE), route = "axes")
    error <- abs(out_of_fold(fit, 30) - reference_cv(x, y, 30, rows, scale = FALSE)) / sd(y)
    expect_lt(max(error[, , 1:21]), 1e-6)
    expect_lt(max(error), 1e-5)
  }
})

test_that("the shortcut serves permutations and principal components", {
  data <- simulate(24, 40)
  results <- lapply(c("axes", "rows"), function(route) {
    with_tuning(route = route, {
      fit <- plsreg(data$x, data$y, 3, cv = cv_loo(), scale = FALSE)
      pcr <- pcreg(data$x, data$y, 3, cv = cv_loo(), scale = FALSE)
      expect_identical(pcr$route, route)
      c(withr::with_seed(1, perm_test(fit, 30))$null, out_of_fold(pcr, 3))
    })
  })
  expect_near(results[[1]], results[[2]])
})

test_that("components have one scale and one sign on every route", {
  data <- simulate(20, 30, 3)
  expected <- reference_pls(data$x, data$y, 5)
  for (route in c(routes_for(data$x), "nipals")) {
    method <- if (route == "nipals") route else "auto"
    fit <- with_tuning(plsreg(data$x, data$y, 5, method = method), route = route)
    expect_near(x_scores(fit), expected$scores)
    expect_near(x_scores(fit, data$x), expected$scores)
    expect_near(x_weights(fit), expected$w)
    expect_near(x_loadings(fit), expected$p)
    expect_near(x_rotations(fit), expected$r)
    expect_near(y_loadings(fit), expected$q)
  }
})

test_that("Tecator stays within the stated accuracy at 20 and 30 components", {
  for (rows in list(1:215, 1:90)) {
    x <- tecator$spectra[rows, ]
    folds <- rep_len(1:5, length(rows))
    for (y in list(tecator$fat[rows], as.matrix(tecator[rows, 1:3]))) {
      for (method in c("auto", "simpls")) {
        expected <- reference_cv(x, y, 30, folds, scale = FALSE, method = method)
        for (route in routes_for(x)) {
          fit <- with_tuning(
            plsreg(x, y, 30, cv = folds, scale = FALSE, method = method),
            route = route
          )
          error <- apply(abs(out_of_fold(fit, 30) - expected), 3, max) / sd(tecator$fat)
          expect_lt(max(error[1:21]), 1e-6)
          expect_lt(max(error), 1e-5)
        }
      }
    }
  }
})

test_that("the guard leaves a cross-product that columns of very unequal size have spoilt", {
  data <- list(
    x = noise(30, 40) * rep(10^seq(-4, 4, length.out = 40), each = 30),
    y = noise(30, 1, 2)
  )
  for (route in c("xxt", "columns")) {
    fit <- with_tuning(
      expect_matches_refit(data, 24, rep(1:10, 3), scale = FALSE, tolerance = 1e-6),
      route = route
    )
    expect_gt(fit$rerouted, 0)
  }
})

test_that("a gross outlier does not reach the fold that leaves it out", {
  for (clean in list(simulate(40, 6), simulate(20, 50))) {
    folds <- rep_len(1:4, nrow(clean$x))
    mates <- which(folds == 1)[-1]
    for (route in routes_for(clean$x)) {
      for (scale in c(TRUE, FALSE)) {
        held_out <- function(x, y) {
          fitted(
            with_tuning(plsreg(x, y, 3, cv = folds, scale = scale), route = route),
            type = "cv"
          )[mates]
        }
        expected <- held_out(clean$x, clean$y)
        for (size in c(1e3, 1e6, 1e12)) {
          expect_near(held_out(replace(clean$x, 1, size), clean$y), expected, 1e-7)
          expect_near(held_out(clean$x, replace(clean$y, 1, size)), expected, 1e-7)
        }
      }
    }
  }
})

test_that("at full rank the model is least squares, weighted or not", {
  data <- simulate(25, 5, 2)
  weights <- seq(0.1, 3, length.out = 25)
  expect_near(coef(plsreg(data$x, data$y, 5)), coef(lm(data$y ~ data$x)))
  expect_near(
    coef(plsreg(data$x, data$y, 5, weights = weights)),
    coef(lm(data$y ~ data$x, weights = weights))
  )
  expect_near(coef(plsreg(data$x, data$y, 5, center = FALSE))[-1, ], coef(lm(data$y ~ 0 + data$x)))
})

test_that("whole-number weights equal repeated rows, and zero weights dropped rows", {
  data <- simulate(20, 8)
  weights <- rep(0:3, 5)
  rows <- rep(1:20, weights)
  fit <- plsreg(data$x, data$y, 3, weights = weights * 1e-3, cv = cv_loo())
  repeated <- plsreg(data$x[rows, ], data$y[rows], 3, cv = rows)
  expect_near(coef(fit), coef(repeated))
  columns <- c("r2x", "r2y", "rmse", "rmsecv", "q2")
  expect_near(component_table(fit)[columns], component_table(repeated)[columns])
  expect_near(fitted(fit), predict(repeated, data$x))
  expect_near(residuals(fit), data$y - predict(repeated, data$x))
  expect_identical(nobs(fit), 15L)
})

reference_gappy <- function(x, y, ncomp, ...) {
  center <- colMeans(x, na.rm = TRUE)
  spread <- apply(x, 2, sd, na.rm = TRUE)
  slopes <- function(values, on) {
    colSums(values * on, na.rm = TRUE) / colSums((!is.na(values)) * on^2)
  }
  e <- scale(x, center, spread)
  f <- drop(y - mean(y))
  steps <- list()
  for (h in seq_len(ncomp)) {
    w <- slopes(e, f) / sqrt(sum(slopes(e, f)^2))
    score <- slopes(t(e), w)
    steps[[h]] <- list(w = w, p = slopes(e, score), q = sum(f * score) / sum(score^2))
    e <- e - score %o% steps[[h]]$p
    f <- f - score * steps[[h]]$q
  }
  list(predict = function(new, h = ncomp) {
    e <- scale(new, center, spread)
    predicted <- rep(mean(y), nrow(new))
    for (step in steps[seq_len(h)]) {
      score <- slopes(t(e), step$w)
      e <- e - score %o% step$p
      predicted <- predicted + score * step$q
    }
    predicted
  })
}

test_that("missing cells follow NIPALS over the cells present", {
  data <- simulate(30, 8)
  x <- replace(data$x, withr::with_seed(1, sample(240, 25)), NA)
  folds <- rep(1:5, 6)
  fit <- plsreg(x, data$y, 3, cv = folds, na_action = "estimate")
  expected <- reference_gappy(x, data$y, 3)
  expect_near(fitted(fit), expected$predict(x))
  expect_near(predict(fit, x), expected$predict(x))
  expect_near(predict(fit, data$x, ncomp = 2), expected$predict(data$x, 2))
  expect_near(x_scores(fit, x), x_scores(fit))
  expect_near(out_of_fold(fit, 3), reference_cv(x, data$y, 3, folds, fitter = reference_gappy))
  expect_match(printed(fit), "missing cells estimated")
  expect_refusal(plsreg(x, data$y, method = "simpls", na_action = "estimate"), "needs NIPALS")

  complete <- plsreg(data$x, data$y, 3, na_action = "estimate")
  expect_near(predict(complete, x), reference_gappy(data$x, data$y, 3)$predict(x))
  expect_identical(predict(complete, x[1, ] * NA), NA_real_)
})

test_that("missing cells give the same model on every kernel, in threads and across panels", {
  withr::local_options(briskpls.threads = 2)
  for (shape in list(c(13, 700), c(1203, 19))) {
    data <- simulate(shape[1], shape[2])
    x <- replace(data$x, withr::with_seed(1, runif(length(data$x))) < 0.1, NA)
    folds <- rep_len(1:3, shape[1])
    expected <- reference_cv(x, data$y, 3, folds, fitter = reference_gappy)
    for (kernels in .Call(ffi_kernel_names)) {
      with_tuning(kernels = kernels, thread_work = 1, {
        fit <- plsreg(x, data$y, 3, cv = folds, na_action = "estimate")
        expect_near(out_of_fold(fit, 3), expected)
        expect_near(predict(fit, x), fitted(fit))
        twice <- plsreg(x, cbind(data$y, -data$y), 3, cv = folds, na_action = "estimate")
        expect_near(out_of_fold(twice, 3)[, 1, ], expected)
      })
    }
  }
})

test_that("a fit neither changes nor copies a double matrix", {
  skip_if_not(capabilities("profmem"))
  data <- simulate(30, 8)
  x <- data$x + 0
  address <- tracemem(x)
  withr::defer(untracemem(x))
  expect_silent(fit <- plsreg(x, data$y))
  expect_identical(tracemem(fit$data$x), address)
  expect_identical(x, data$x)
})

test_that("a forked child fits after its parent has used threads", {
  skip_on_os("windows")
  skip_on_cran()
  data <- simulate(300, 200)
  expected <- coef(plsreg(data$x, data$y))
  job <- parallel::mcparallel(coef(plsreg(data$x, data$y)))
  expect_near(parallel::mccollect(job, wait = FALSE, timeout = 120)[[1]], expected)
})

test_that("forward folds, whose rows lie unevenly, are shared out among threads without loss", {
  withr::local_options(briskpls.threads = 2)
  data <- simulate(3000, 9)
  on_route <- function(route) {
    with_tuning(plsreg(data$x, data$y, 3, cv = cv_forward(5)), route = route, thread_work = 1)
  }
  block <- rep(1:5, each = 600)
  expected <- unlist(lapply(2:5, function(k) {
    reference_pls(data$x[block < k, ], data$y[block < k], 3)$predict(data$x[block == k, ])
  }))
  for (route in routes_for(data$x)) {
    expect_near(fitted(on_route(route), type = "cv")[block > 1], expected)
  }
})

test_that("the thread option is checked wherever C reads it", {
  withr::local_options(briskpls.threads = 0.5)
  expect_refusal(plsreg(noise(9, 3), 1:9, 1), "briskpls.threads")
  expect_refusal(prep_apply(prep_snv(), noise(9, 3)), "briskpls.threads")
})
