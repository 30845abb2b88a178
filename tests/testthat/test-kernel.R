# Rosipal and Trejo's algorithm; `similarity` takes two matrices, and the training rows.
reference_kernel <- function(x, y, ncomp, weights = NULL, similarity) {
  n <- nrow(x)
  standard <- function(rows) scale(rows, colMeans(x), apply(x, 2, sd))
  raw <- similarity(standard(x), standard(x))
  centring <- diag(n) - 1 / n
  left <- kernel <- centring %*% raw %*% centring
  rest <- scale(y)
  t_scores <- u_scores <- NULL
  for (h in seq_len(ncomp)) {
    u <- rest %*% eigen(crossprod(rest, left %*% rest), TRUE)$vectors[, 1]
    score <- left %*% u / sqrt(sum((left %*% u)^2))
    away <- diag(n) - tcrossprod(score)
    left <- away %*% left %*% away
    rest <- away %*% rest
    t_scores <- cbind(t_scores, score)
    u_scores <- cbind(u_scores, u)
  }
  list(predict = function(new, h = ncomp) {
    means <- matrix(colMeans(as.matrix(y)), nrow(new), NCOL(y), byrow = TRUE)
    if (h == 0) {
      return(means)
    }
    t <- t_scores[, 1:h]
    u <- u_scores[, 1:h]
    between <- sweep(similarity(standard(new), standard(x)), 2, colMeans(raw)) %*% centring
    means + between %*% u %*% solve(crossprod(t, kernel %*% u), crossprod(t, y))
  })
}

rbf <- function(sigma) {
  function(a, b) {
    exp(-(outer(rowSums(a^2), rowSums(b^2), `+`) - 2 * tcrossprod(a, b)) / (2 * sigma(b)^2))
  }
}

test_that("kernels match the plain algorithm, with everything learnt inside each fold", {
  cases <- list(
    list(kernel_rbf(3), rbf(function(b) 3)),
    list(kernel_rbf(gamma = 2), rbf(function(b) 0.5)),
    list(kernel_rbf(widths = 2), rbf(function(b) 2 * sqrt(median(dist(b)^2)))),
    list(kernel_poly(3, 2), function(a, b) (tcrossprod(a, b) / 5 + 2)^3)
  )
  for (q in 1:2) {
    data <- simulate(47, 5, q)
    train <- 1:36
    y <- as.matrix(data$y)[train, , drop = FALSE]
    folds <- rep(1:3, 12)
    for (case in cases) {
      expected <- reference_cv(
        data$x[train, ],
        y,
        3,
        folds,
        similarity = case[[2]],
        fitter = reference_kernel
      )
      whole <- reference_kernel(data$x[train, ], y, 3, similarity = case[[2]])
      for (kernels in .Call(ffi_kernel_names)) {
        fit <- with_tuning(
          plsreg_kernel(data$x[train, ], y, case[[1]], 3, cv = folds),
          kernels = kernels
        )
        expect_near(out_of_fold(fit, 3), expected)
        expect_near(predict(fit, data$x[-train, ]), whole$predict(data$x[-train, ]))
      }
    }
  }
})

test_that("the linear kernel is plsreg(), under every option", {
  data <- simulate(30, 12, 2)
  for (setting in list(
    list(),
    list(scale = FALSE, center = FALSE),
    list(weights = 1:30, prep = prep_msc()),
    list(select = "q2_residual")
  )) {
    arguments <- c(list(data$x, data$y, max_ncomp = 6, cv = cv_blocks(5)), setting)
    linear <- do.call(plsreg, arguments)
    kernel <- do.call(plsreg_kernel, c(arguments, list(kernel = kernel_linear())))
    expect_near(shown_table(kernel)[-1, -2], shown_table(linear)[-1, -2], 1e-8)
    expect_equal(kernel$ncomp, linear$ncomp)
    expect_near(predict(kernel, data$x + 1, 4), predict(linear, data$x + 1, 4))
    expect_near(x_scores(kernel, data$x + 1, 4), x_scores(linear, data$x + 1, 4))
  }
})

test_that("the default kernel clearly beats linear PLS on curved data", {
  gain <- function(formula, data, train) {
    errors <- sapply(c(plsreg_kernel, plsreg), function(fitter) {
      assess(fitter(formula, data[train, ]), data[-train, ])$rmse
    })
    errors[1] / errors[2]
  }
  expect_lt(gain(fat ~ spectra, tecator, 1:172), 0.6)
  skip_if_not_installed("MASS")
  expect_lt(gain(medv ~ ., MASS::Boston, withr::with_seed(1, sample(506, 380))), 0.85)
})

test_that("the width is tuned with the count, unless the model only fits", {
  data <- simulate(30, 4)
  fit <- plsreg_kernel(data$x, data$y, kernel_rbf(c(1, 5, 0.2)), cv = cv_blocks(3))
  alone <- sapply(c(1, 5, 0.2), function(sigma) {
    min(component_table(update(fit, kernel = kernel_rbf(sigma)))$press)
  })
  expect_equal(fit$kernel$tuning$press, alone)
  expect_equal(fit$kernel$sigma, c(1, 5, 0.2)[which.min(alone)])
  expect_match(printed(fit), "RBF with sigma 5, the best of 3 widths")
  plain <- plsreg_kernel(data$x, data$y, ncomp = 2)
  expect_null(plain$validation)
  expect_equal(plain$kernel$sigma, median(dist(scale(data$x))))
  expect_match(printed(kernel_rbf()), "times the median distance")
})

test_that("prediction goes by blocks, and keeps bad rows to themselves", {
  data <- simulate(600, 3)
  fit <- plsreg_kernel(data$x, data$y, ncomp = 3)
  expect_near(predict(fit, data$x[rep(1:600, 3), ]), rep(fitted(fit), 3))
  expect_equal(is.na(predict(fit, replace(data$x[1:3, ], 2, NA))), c(FALSE, TRUE, FALSE))
  expect_refusal(predict(fit, replace(data$x[1:3, ], 2, Inf)), "infinite value in row 2")
  expect_length(predict(fit, data$x[0, ]), 0)
})

test_that("what has no meaning, or no room, is refused", {
  expect_refusal(plsreg_kernel(cbind(seq_len(1e6)), as.double(1:1e6)), "8,000 GB")
  fit <- plsreg_kernel(octane ~ ., cornell, ncomp = 2)
  for (method in c(
    coef,
    coef_test,
    vip_scores,
    selectivity_ratio,
    x_loadings,
    diagnose,
    orthogonalize
  )) {
    expect_refusal(method(fit), "no meaning for kernel PLS")
  }
  expect_refusal(plot(fit, "loadings"), "no meaning")
  expect_refusal(plsreg_kernel(octane ~ ., cornell, "rbf"), "must be a kernel")
  expect_refusal(
    plsreg_kernel(noise(9, 2) * 1e40, 1:9, kernel_poly(9, gamma = 1), scale = FALSE),
    "overflow"
  )
  expect_refusal(kernel_rbf(1, 1), "only one of")
  expect_refusal(kernel_rbf(-1), "`sigma` must be a number")
  expect_refusal(kernel_poly(offset = -1), "negative")
})
