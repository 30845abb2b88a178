test_that("Gasoline gives the published leave-one-out errors", {
  skip_if_not_installed("pls")
  fit <- plsreg(octane ~ NIR, pls::gasoline, scale = FALSE, max_ncomp = 10)
  rmsecv <- c(1.54299, 1.328167, 0.381309, 0.257894, 0.241152, 0.241156, 0.229448, 0.219138)
  expect_near(component_table(fit)$rmsecv[1:8], rmsecv, 1e-6)
  expect_identical(fit$ncomp, 7L)
})

test_that("Cornell gives both published forms of Q2h", {
  fit <- plsreg(octane ~ ., cornell)
  table <- component_table(fit)
  expect_near(table$q2h[2:5], c(0.8809146, -0.1592015, -0.8319956, -3.8080607), 1e-7)
  residual <- component_table(fit, q2h = "residual")$q2h[2:5]
  expect_near(residual, c(0.8966556, 0.2021099, 0.2719591, -0.3375960), 1e-7)
  expect_identical(choose_ncomp(fit, "q2"), 1L)
  expect_identical(plsreg(octane ~ ., cornell, select = "q2_residual")$ncomp, 3L)
  expect_lt(table$press[table$ncomp == 6], table$press[1])
})

test_that("Linnerud gives both published forms of Q2h", {
  fit <- plsreg(linnerud[1:3], linnerud[4:6])
  expect_near(component_table(fit)$q2h[-1], c(0.006331, -0.386338, -0.518694), 1e-6)
  residual <- component_table(fit, q2h = "residual")$q2h[-1]
  expect_equal(round(residual, 6), c(0.123153, -0.067085, -0.043031))
  expect_identical(choose_ncomp(fit, "q2"), 0L)
  expect_identical(choose_ncomp(fit, "q2_residual"), 1L)
})

test_that("Hald cement gives the textbook model", {
  skip_if_not_installed("MASS")
  fit <- plsreg(y ~ ., MASS::cement)
  expect_near(component_table(fit)$press[-1], c(129.4799, 113.6894, 90.1631, 110.3466), 1e-6)
  expect_identical(fit$ncomp, 3L)
  expect_near(coef(fit)[1], 85.49915, 1e-7)
  expect_near(coef(fit)[-1], c(1.314479, 0.271916, -0.140153, -0.377614), 1e-6)
  expect_near(summary(fit)$responses[c("rmse", "mae", "r")], c(1.931795, 1.639629, 0.991028), 1e-6)
})

test_that("data of rank 2 stop at 2 components on every method", {
  y <- cbind(rep(c(1, 3, 5), 3), rep(c(1, 3, 5), each = 3))
  x <- y %*% rbind(c(1, 3, 2, 4, 5, 7, 3, 1), c(3, 6, 4, 3, 2, 1, 0, 1))
  expect_equal(x[9, ], c(20, 45, 30, 35, 35, 40, 15, 10))
  for (method in c("auto", "nipals", "simpls")) {
    expect_message(fit <- plsreg(x, y, 8, method = method), "Stopped at 2 components of the 8")
    expect_identical(fit$ncomp, 2L)
    expect_equal(round(diff(component_table(fit)$r2x), 4), c(0.8262, 0.1738))
    expect_near(fitted(fit), y)
  }
})

test_that("scores, loadings and validation match pls", {
  skip_if_not_installed("pls")
  data <- simulate(30, 12)
  peer <- pls::plsr(r1 ~ ., 5, data = data$frame, scale = TRUE, validation = "LOO")
  fit <- plsreg(r1 ~ ., data$frame, ncomp = 5, cv = cv_loo(), scale_y = FALSE)
  expect_near(component_table(fit)$press[-1], peer$validation$PRESS)
  expect_near(x_scores(fit), unclass(peer$scores))
  expect_near(x_loadings(fit), unclass(peer$loadings))
  expect_near(x_weights(fit), unclass(peer$loading.weights))
  expect_near(x_rotations(fit), peer$projection)
  expect_near(y_loadings(fit), unclass(peer$Yloadings))
  expect_near(y_scores(fit), unclass(peer$Yscores))

  data <- simulate(30, 12, 3)
  peer <- pls::plsr(data$y ~ data$x, 5, method = "simpls")
  expect_near(
    fitted(plsreg(data$x, data$y, 5, scale = FALSE, method = "simpls")),
    fitted(peer)[, , 5]
  )
})
