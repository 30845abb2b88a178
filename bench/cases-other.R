# Preprocessing, prediction, resampling and the other fitters. `scale` multiplies a peer's time,
# where it runs only some of the repetitions.

answering <- function(call, answer = identity) {
  function() {
    result <- call()
    function() answer(result)
  }
}

pair_case <- function(ours, peer, theirs, target, ...) {
  list(ours = ours, peers = setNames(list(theirs), peer), baseline = peer, target = target, ...)
}

prep_case <- function(step, peer, theirs, target, columns = TRUE) {
  function() {
    x <- simulate_spectra(10000, 1000)$x
    ours <- answering(function() prep_apply(step, x), function(result) result[, columns])
    pair_case(
      ours,
      peer,
      answering(function() theirs(x), unclass),
      target,
      floor = function() x + 0,
      x_mb = 80
    )
  }
}

cases$snv <- prep_case(prep_snv(), "prospectr", function(x) prospectr::standardNormalVariate(x), 15)
cases$savgol <- prep_case(
  prep_savgol(15, 2, 1),
  "prospectr",
  function(x) prospectr::savitzkyGolay(x, 1, 2, 15),
  3,
  8:993
)
cases$msc <- prep_case(prep_msc(), "pls", function(x) pls::msc(x), 1.5)

cases$kennard_stone <- function() {
  x <- simulate_spectra(5000, 500)$x
  theirs <- answering(function() prospectr::kenStone(x, 1000, metric = "euclid")$model)
  pair_case(answering(function() split_rows(x, 1000)$train), "prospectr", theirs, 3, x_mb = 20)
}

cases$kernel <- function() {
  data <- simulate_spectra(2000, 200)
  ours <- function() plsreg_kernel(data$x, data$y, kernel_rbf(gamma = 0.05), 20, scale = FALSE)
  theirs <- function() rchemo::kplsr(data$x, data$y, nlv = 20, kern = "krbf", gamma = 0.05)
  pair_case(
    answering(ours, fitted),
    "rchemo",
    answering(theirs, function(fit) predict(fit, data$x)$pred),
    50
  )
}

cases$pcr_cv10 <- function() {
  data <- simulate_spectra(2000, 1000)
  folds <- rep_len(1:10, 2000)
  ours <- function() pcreg(data$x, data$y, 30, cv = folds, scale = FALSE)
  theirs <- function() {
    pls::pcr(y ~ x, 30, data = data, validation = "CV", segments = split(1:2000, folds))
  }
  pair_case(
    answering(ours, function(fit) fitted(fit, type = "cv")),
    "pls",
    answering(theirs, function(fit) fit$validation$pred[, , 30]),
    10
  )
}

predict_case <- function(rows) {
  function() {
    data <- simulate_spectra(max(rows, 500), 500)
    train <- lapply(data, head, 500)
    ours <- plsreg(train$x, train$y, 10, scale = FALSE)
    theirs <- pls::plsr(y ~ x, 10, data = train)
    new <- head(data$x, rows)
    pair_case(
      answering(function() predict(ours, new)),
      "pls",
      answering(function() predict(theirs, new, 10)),
      1
    )
  }
}

cases$predict_many <- predict_case(100000)
cases$predict_one <- predict_case(1)

# 200 x 1000, 10 components, scaled, 10 folds.
resampling_case <- function(build) {
  function() {
    data <- simulate_spectra(200, 1000)
    folds <- rep_len(1:10, 200)
    by_pls <- function(x, y, folds = NULL) {
      pls::plsr(
        y ~ x,
        10,
        scale = TRUE,
        validation = if (is.null(folds)) "none" else "CV",
        segments = split(seq_along(folds), as.integer(folds))
      )
    }
    build(data$x, c(data$y), folds, by_pls)
  }
}

seeded <- function(code) {
  set.seed(1)
  code
}

cases$permutations <- resampling_case(function(x, y, folds, by_pls) {
  fit <- plsreg(x, y, 10, cv = folds)
  one <- function() 1 - by_pls(x, y[sample(200)], folds)$validation$PRESS[10] / var(y) / 199
  pair_case(
    answering(function() seeded(perm_test(fit, 999)), function(test) test$null[1:10]),
    "pls",
    answering(function() seeded(replicate(10, one()))),
    if (has_tuned_blas()) 400 else 8,
    scale = 99.9
  )
})

cases$bootstrap <- resampling_case(function(x, y, folds, by_pls) {
  fit <- plsreg(x, y, 10)
  one <- function(rows = sample(200, replace = TRUE)) {
    model <- by_pls(x[rows, ], y[rows])
    c(coef(model)) / model$scale
  }
  pair_case(
    answering(function() seeded(coef_test(fit, "bootstrap", times = 999)$std_error)),
    "pls",
    answering(function() seeded(replicate(999, one())), function(slopes) apply(slopes, 1, sd)),
    20
  )
})

cases$nested <- resampling_case(function(x, y, folds, by_pls) {
  fit <- plsreg(x, y, max_ncomp = 10, cv = cv_venetian(10))
  one <- function(test) {
    model <- by_pls(x[-test, ], y[-test], folds[1:180])
    c(predict(model, x[test, ], which.min(model$validation$PRESS)))
  }
  theirs <- function() unsplit(lapply(split(1:200, folds), one), folds)
  pair_case(answering(function() nested_cv(fit, folds)$predictions), "pls", answering(theirs), 20)
})

# The peer here is our own regression, which a class fit may cost 1.3 times.
cases$two_classes <- function() {
  data <- simulate_spectra(200, 50000)
  is_high <- c(data$y > median(data$y))
  folds <- rep_len(1:10, 200)
  press <- function(fit) component_table(fit)$press
  pair_case(
    answering(function() plsclass(data$x, is_high, max_ncomp = 15, cv = folds), press),
    "briskpls",
    answering(function() plsreg(data$x, is_high, max_ncomp = 15, cv = folds), press),
    0.77
  )
}
