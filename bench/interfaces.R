# Times the exported functions on a few shapes, and the three ways to give data:
# `Rscript bench/interfaces.R`. Milliseconds.
library(briskpls)
options(briskpls.progress = FALSE, width = 140)
source("bench/timing.R")
source("bench/workloads.R")
pdf(NULL)

shapes <- list(
  c(20, 10, 1),
  c(80, 700, 1),
  c(1000, 2000, 1),
  c(10000, 2000, 1),
  c(1000, 20000, 1),
  c(60, 200000, 1),
  c(1e6, 10, 1),
  c(2000, 300, 100)
)

calls <- alist(
  matrix = plsreg(x, y, count),
  data_frame = plsreg(columns, y, count),
  formula_dot = plsreg(y ~ ., frame, ncomp = count),
  formula_matrix = plsreg(y ~ x, packed, ncomp = count),
  validated = plsreg(x, y),
  weights = plsreg(x, y, count, cv = 10, weights = seq_len(n)),
  groups = plsreg(x, y, count, cv = 10, groups = seq_len(n) %/% 2),
  snv = plsreg(x, y, count, cv = 10, prep = prep_snv()),
  msc = plsreg(x, y, count, cv = 10, prep = prep_msc()),
  missing_cells = plsreg(gappy, y, count, cv = 10, na_action = "estimate"),
  imputed = plsreg(gappy, y, count, cv = 10, prep = prep_impute()),
  q2_residual = choose_ncomp(fit, "q2_residual"),
  pcreg = pcreg(x, y, count, cv = 10),
  plsclass = plsclass(x, y[, 1] > median(y[, 1]), max_ncomp = count),
  predict = predict(fit, x),
  predict_frame = predict(fit, columns),
  intervals = predict(fit, x, interval = "prediction"),
  print = capture.output(print(fit)),
  summary = summary(fit),
  plot = plot(fit),
  fitted_cv = fitted(fit, type = "cv"),
  assess = assess(fit),
  accessors = list(coef(fit), x_scores(fit), x_weights(fit), y_scores(fit)),
  importance = list(vip_scores(fit), selectivity_ratio(fit)),
  diagnose = diagnose(fit),
  anova = suppressMessages(anova(fit)),
  jackknife = coef_test(fit),
  bootstrap_50 = coef_test(fit, "bootstrap", times = 50),
  permutations_20 = perm_test(fit, 20),
  nested = nested_cv(fit),
  slim = slim(fit),
  split_100 = split_rows(x, min(n, 100))
)

time_calls <- function(shape) {
  data <- simulate_spectra(shape[1], shape[2], shape[3])
  colnames(data$x) <- paste0("v", seq_len(shape[2]))
  data$n <- shape[1]
  data$count <- min(10, shape[2] / 2)
  data$columns <- as.data.frame(data$x)
  data$frame <- data$columns
  data$frame$y <- data$y
  data$packed <- data.frame(y = I(data$y), x = I(data$x))
  data$gappy <- replace(data$x, sample(length(data$x), length(data$x) / 100), NA)
  data$fit <- plsreg(data$x, data$y, data$count, cv = 10)
  vapply(
    calls,
    function(call) signif(1000 * least_seconds(list(function() eval(call, data))), 3),
    0
  )
}

times <- sapply(shapes, time_calls)
colnames(times) <- vapply(shapes, function(shape) paste(as.integer(shape), collapse = "x"), "")
print(times)
