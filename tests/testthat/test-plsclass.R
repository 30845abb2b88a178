shifted_classes <- function(sizes, p, shift, seed = 1) {
  classes <- factor(rep(letters[seq_along(sizes)], sizes))
  x <- noise(sum(sizes), p, seed)
  x[, 1:5] <- x[, 1:5] + shift * as.integer(classes)
  list(x = x, y = classes)
}

test_that("classes are those of LDA on each fold's own scores", {
  skip_if_not_installed("MASS")
  for (sizes in list(c(30, 12), c(10, 25, 15))) {
    data <- shifted_classes(sizes, 12, 0.6)
    folds <- rep_len(1:4, sum(sizes))
    for (priors in list(NULL, rev(sizes) / sum(sizes))) {
      by_lda <- function(train, test, h) {
        model <- reference_pls(data$x[train, ], model.matrix(~ data$y - 1)[train, ], h)
        shares <- priors %||% c(prop.table(table(data$y[train])))
        predict(
          MASS::lda(model$scores, data$y[train], unname(shares)),
          model$standardize(data$x[test, ]) %*% model$r
        )
      }
      fit <- plsclass(data$x, data$y, 3, cv = folds, priors = priors)
      for (h in 1:3) {
        expected <- unsplit(
          lapply(1:4, function(fold) by_lda(folds != fold, folds == fold, h)$class),
          folds
        )
        expect_equal(fitted(fit, h, "cv"), expected)
        expect_equal(
          component_table(fit)$balanced_accuracy[h + 1],
          mean(tapply(expected == data$y, data$y, mean))
        )
      }
      expect_equal(
        unclass(confusion_matrix(fit)),
        unclass(table(observed = data$y, predicted = expected))
      )
      whole <- by_lda(TRUE, TRUE, 3)
      expect_equal(predict(fit, data$x), whole$class)
      odds <- function(probabilities) log(probabilities[, 2] / probabilities[, 1])
      ratio <- odds(predict(fit, data$x, type = "prob")) / odds(whole$posterior)
      expect_near(ratio, rep(abs(ratio[1]), sum(sizes)), 1e-5)
    }
  }
})

test_that("iris is classified well, its middle class included", {
  train <- seq(1, 150, 2)
  fit <- plsclass(Species ~ ., iris[train, ])
  expect_gte(assess(fit, iris[-train, ])$accuracy, 0.92)
  expect_equal(rowSums(predict(fit, iris[1:3, ], type = "prob")), rep(1, 3), ignore_attr = TRUE)
  expect_match(printed(fit), "balanced error rate.*Out of fold: accuracy.*versicolor")
  expect_equal(
    sum(confusion_matrix(fit, iris[-train, 1:4], as.character(iris$Species[-train]))),
    75
  )
  expect_equal(
    is.na(predict(fit, replace(as.matrix(iris[1:2, 1:4]), 1, NA))),
    c(TRUE, FALSE),
    ignore_attr = TRUE
  )
  expect_equal(levels(predict(fit, iris[0, ])), levels(iris$Species))
  expect_gte(withr::with_seed(1, nested_cv(fit))$classes$figures$accuracy, 0.9)
  expect_equal(dim(predict(fit, iris, type = "response")), c(150, 3))
  expect_lte(choose_ncomp(fit, "one_se"), fit$ncomp)
  expect_match(printed(compare_models(fit, prep_log())), "Bal.acc.")
})

test_that("AUC is the chance that a member outranks another row", {
  data <- shifted_classes(c(25, 15), 8, 0.4)
  fit <- plsclass(data$x, data$y, 2)
  chance <- predict(fit, data$x, type = "prob")[, "b"]
  expect_equal(assess(fit, data$x, data$y)$auc, mean(outer(chance[26:40], chance[1:25], `>`)))
  expect_equal(assess(fit, data$x, data$y, ncomp = 0)$auc, 0.5)
})

test_that("random labels look like chance, and weak signals get honest confidence", {
  accuracy <- sapply(1:12, function(seed) {
    assess(plsclass(noise(40, 1000, seed), rep(1:2, 20)))$balanced_accuracy
  })
  expect_lt(mean(accuracy), 0.6)
  gaps <- sapply(1:8, function(seed) {
    data <- shifted_classes(c(120, 120), 500, 1, seed)
    train <- c(1:20, 121:140)
    fit <- plsclass(data$x[train, ], data$y[train])
    mean(row_maxima(predict(fit, data$x[-train, ], type = "prob"))) -
      assess(fit, data$x[-train, ], data$y[-train])$accuracy
  })
  expect_lt(abs(mean(gaps)), 0.1)
})

test_that("replicate scans are kept together, and tight classes are not mistaken for them", {
  scans <- replicate_scans(30)
  fit <- plsclass(scans$x, scans$y > 0)
  expect_equal(fit$data$groups, scans$group)
  expect_match(printed(fit), "look like replicates")
  tight <- noise(10, 30)[rep(1:10, 4), ] + 0.01 * noise(40, 30, 2)
  expect_equal(assess(plsclass(tight, rep(1:10, 4)))$accuracy, 1)
})

test_that("labels as users have them give the right result or a clear error", {
  data <- shifted_classes(c(12, 12), 6, 2)
  expected <- as.integer(fitted(plsclass(data$x, data$y), type = "cv"))
  is_b <- data$y == "b"
  for (labels in list(
    is_b,
    as.character(data$y),
    is_b + 0,
    factor(data$y, c("z", "a", "b")),
    data.frame(k = is_b)
  )) {
    expect_equal(as.integer(fitted(plsclass(data$x, labels), type = "cv")), expected)
  }
  text <- as.character(data$y)
  expect_message(fit <- plsclass(data$x, replace(text, 1:2, c(NA, ""))), "Dropped 2 rows")
  expect_equal(fit$classes$levels, c("a", "b"))
  expect_equal(plsclass(data$x, replace(text, 1, "c"), subset = -1)$classes$levels, c("a", "b"))
  expect_refusal(plsclass(data$x, replace(text, 1, "c")), "\"c\" has one")
  expect_refusal(plsclass(data$x, replace(text, 1:2, "a ")), "differ only in spaces")
  expect_refusal(plsclass(data$x, data$x[, 1]), "measurements")
  expect_refusal(plsclass(data$x, data$x), "one vector of class labels")
  expect_refusal(plsclass(data$x, rep("a", 24)), "constant")
  expect_refusal(plsclass(data$x, text, priors = c(a = 1, c = 2)), "each of \"a\" and \"b\"")
  expect_refusal(assess(fit, data$x, rep("c", 24)), "\"c\", not seen")
  expect_refusal(confusion_matrix(plsreg(data$x, is_b)), "from `plsclass")
  expect_equal(plsclass(data$x, text, priors = c(b = 3, a = 1))$classes$priors, c(0.25, 0.75))
})

test_that("a class that a fold lacks is never predicted there", {
  data <- shifted_classes(c(12, 12, 4), 6, 3)
  fit <- plsclass(data$x, data$y, 2, cv = c(rep(1:3, 8), 1, 1, 1, 1), priors = "equal")
  expect_equal(as.character(fitted(fit, type = "cv")), rep(c("a", "b"), c(12, 16)))
  expect_equal(predict(fit, data$x), data$y)
  expect_true(all(is.finite(predict(fit, data$x, type = "prob"))))
})

test_that("OPLS is Trygg and Wold's, and predicts as before", {
  data <- simulate(30, 12)
  x <- scale(data$x)
  y <- data$y - mean(data$y)
  w <- crossprod(x, y) / sqrt(sum(crossprod(x, y)^2))
  scores <- weights <- loadings <- NULL
  for (h in 1:3) {
    p <- crossprod(x, x %*% w)
    away <- p - w * sum(w * p)
    weights <- cbind(weights, away / sqrt(sum(away^2)))
    scores <- cbind(scores, x %*% weights[, h])
    loadings <- cbind(loadings, crossprod(x, scores[, h]) / sum(scores[, h]^2))
    x <- x - tcrossprod(scores[, h], loadings[, h])
  }
  fit <- plsreg(data$x, data$y, 4, max_ncomp = 6)
  opls <- orthogonalize(fit)
  expect_near(x_scores(opls), cbind(x %*% w, scores))
  expect_near(x_scores(opls, data$x), x_scores(opls))
  expect_near(x_weights(opls), cbind(w, weights))
  expect_near(x_loadings(opls)[, -1], loadings)
  expect_near(x_scores(opls) %*% t(y_loadings(opls)) * sd(y), fitted(fit) - mean(data$y))
  expect_identical(predict(opls, data$x), predict(fit, data$x))
  expect_equal(colnames(x_scores(opls))[1:2], c("predictive", "orthogonal1"))
  expect_match(printed(opls), "1 predictive component .* and 3 orthogonal")
  local_device()
  expect_near(plot(opls, "s_plot")[-1], cbind(cov(scale(data$x), x %*% w), cor(data$x, x %*% w)))
  expect_equal(ncol(x_scores(orthogonalize(update(fit, ncomp = 0)))), 0)
  expect_near(x_scores(orthogonalize(update(fit, ncomp = 1))), x_scores(fit, ncomp = 1))
  expect_refusal(orthogonalize(plsclass(Species ~ ., iris)), "one response or two classes")
})

test_that("a row of weight zero takes no part in a class model", {
  weights <- rep(c(0, 1, 1), 50)
  fit <- plsclass(Species ~ ., iris, weights = weights)
  without <- plsclass(Species ~ ., iris[weights > 0, ])
  expect_equal(predict(fit, iris, type = "prob"), predict(without, iris, type = "prob"))
  expect_equal(unname(fitted(fit, type = "cv")), unname(fitted(without, type = "cv")))
})
