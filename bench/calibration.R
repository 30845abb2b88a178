# Do the tests, intervals, outlier limits and class probabilities keep their word? A seeded
# simulation with the count chosen by validation: `Rscript bench/calibration.R [trials]`.
library(briskpls)
trials <- as.integer(c(commandArgs(trailingOnly = TRUE), 400)[1])

designs <- read.table(
  header = TRUE,
  text = "
name          samples scans    p
wide               40     1  500
wide_large        150     1 1000
tall               60     1    8
tall_large        500     1   20
wide_replicates    30     3  300
tall_replicates    60     3   10
"
)

# Returns a function that draws samples of one population: five latent factors and noise. The
# scans of a sample share all but a little of that noise, and share y.
new_population <- function(p, signal) {
  loadings <- matrix(rnorm(5 * p), 5) * 0.7^(0:4)
  function(samples, scans = 1) {
    latent <- matrix(rnorm(samples * 5), samples)
    group <- rep(seq_len(samples), each = scans)
    x <- (latent %*% loadings + rnorm(samples * p, sd = 0.5))[group, ]
    y <- signal * rowSums(latent[, 1:3]) + rnorm(samples, sd = 0.5)
    list(x = x + rnorm(length(x), sd = 0.1), y = y[group], groups = if (scans > 1) group)
  }
}

fit_design <- function(draw, design) {
  data <- draw(design$samples, design$scans)
  plsreg(data$x, data$y, groups = data$groups)
}

regression_trial <- function(design) {
  noise <- fit_design(new_population(design$p, 0), design)
  draw <- new_population(design$p, 1)
  fit <- fit_design(draw, design)
  new <- draw(300)
  covered <- function(level) {
    limits <- predict(fit, new$x, interval = "prediction", level = level)
    mean(new$y >= limits$lower & new$y <= limits$upper)
  }
  checks <- diagnose(fit, new$x, new$y)
  c(
    permutation = perm_test(noise, 99)$p_value <= 0.05,
    cv_anova = isTRUE(suppressMessages(anova(noise))$p_value <= 0.05),
    jackknife = mean(coef_test(noise)$p_value <= 0.05),
    cover_90 = covered(0.9),
    cover_95 = covered(0.95),
    x_flagged = mean(checks$outlier),
    y_flagged = mean(checks$y_outlier)
  )
}

class_trial <- function() {
  random <- plsclass(matrix(rnorm(40 * 5000), 40), rep(1:2, 20))
  draw <- function(n) {
    y <- rep(1:2, n / 2)
    list(x = matrix(rnorm(n * 1000), n) + outer(y, rep(c(0.7, 0), c(20, 980))), y = y)
  }
  train <- draw(40)
  new <- draw(200)
  test <- perm_test(random, 99)
  weak <- plsclass(train$x, train$y)
  c(
    random_accuracy = assess(random)$balanced_accuracy,
    random_auc = assess(random)$auc,
    q2_rejects = test$p_value <= 0.05,
    accuracy_rejects = test$balanced_accuracy$p_value <= 0.05,
    weak_confidence = mean(apply(predict(weak, new$x, type = "prob"), 1, max)),
    weak_accuracy = assess(weak, new$x, new$y)$accuracy
  )
}

set.seed(1)
cat(
  "Percent, over",
  trials,
  "trials. Rejections of pure noise at 5%; coverage; clean rows flagged:\n"
)
rates <- sapply(split(designs, designs$name)[designs$name], function(design) {
  rowMeans(replicate(trials, regression_trial(design)))
})
print(round(100 * t(rates), 1))
cat("\nRandom labels on 40 x 5000, and a weak signal in 40 x 1000:\n")
print(round(100 * rowMeans(replicate(trials, class_trial())), 1))
