# Times each function that has a peer beside it, on random shapes:
# `Rscript bench/peers.R [shapes] [seed]`. Needs pls 2.9 and prospectr.
library(pls, warn.conflicts = FALSE)
library(briskpls)
options(briskpls.progress = FALSE, width = 140)
source("bench/timing.R")
source("bench/workloads.R")
arguments <- commandArgs(trailingOnly = TRUE)
settings <- as.integer(replace(c(20, 1), seq_along(arguments), arguments))
pdf(NULL)

# pls prints its table of errors only in summary(), so that is the peer of print() too.
pairs <- list(
  fit = alist(plsreg(x, y, count, scale = FALSE), pls::plsr(y ~ x, count)),
  formula = alist(plsreg(y ~ x, ncomp = count), pls::plsr(y ~ x, count, scale = TRUE)),
  subset = alist(
    plsreg(y ~ x, frame, ncomp = count, subset = -1),
    pls::plsr(y ~ x, count, data = frame, subset = -1, scale = TRUE)
  ),
  dropped_row = alist(
    suppressMessages(plsreg(y ~ x, unobserved, ncomp = count)),
    pls::plsr(y ~ x, count, data = unobserved, scale = TRUE)
  ),
  factor = alist(
    plsreg(y ~ x + batch, frame, ncomp = count),
    pls::plsr(y ~ x + batch, count, data = frame, scale = TRUE)
  ),
  term = alist(
    plsreg(y ~ x + log(dose), frame, ncomp = count),
    pls::plsr(y ~ x + log(dose), count, data = frame, scale = TRUE)
  ),
  simpls = alist(
    plsreg(x, y, count, method = "simpls"),
    pls::plsr(y ~ x, count, method = "simpls")
  ),
  nipals = alist(
    plsreg(x, y, count, method = "nipals"),
    pls::plsr(y ~ x, count, method = "oscorespls")
  ),
  validated = alist(plsreg(x, y, count, cv = 10), pls::plsr(y ~ x, count, validation = "CV")),
  msc_in_folds = alist(
    plsreg(x, y, count, cv = 10, prep = prep_msc()),
    pls::crossval(
      do.call(pls::plsr, list(y ~ pls::msc(x), count, data = quote(frame))),
      10,
      data = frame
    )
  ),
  missing_cells = alist(
    plsreg(gappy, y, count, scale = FALSE, na_action = "estimate"),
    pls::plsr(y ~ gappy, count, method = "nipalspls", na.action = na.pass)
  ),
  pcr = alist(pcreg(x, y, count, scale = FALSE), pls::pcr(y ~ x, count)),
  predict = alist(predict(ours, x), predict(theirs, x, count)),
  predict_frame = alist(predict(ours, frame), predict(theirs, frame, count)),
  coef = alist(coef(ours), coef(theirs, intercept = TRUE)),
  fitted = alist(fitted(ours), predict(theirs, ncomp = count)),
  residuals = alist(residuals(ours), residuals(theirs)),
  scores = alist(scores(ours), scores(theirs)),
  assess = alist(assess(ours, frame), pls::MSEP(theirs, newdata = frame)),
  summary = alist(capture.output(summary(ours)), capture.output(summary(theirs))),
  print = alist(capture.output(print(ours)), capture.output(summary(theirs))),
  plot = alist(plot(ours, "validation"), plot(theirs, "validation")),
  plot_scores = alist(plot(ours, "scores"), plot(theirs, "scores")),
  plot_loadings = alist(plot(ours, "loadings"), plot(theirs, "loadings")),
  plot_coefficients = alist(plot(ours, "coefficients"), plot(theirs, "coefficients")),
  plot_predicted = alist(plot(ours, "predicted"), plot(theirs, "prediction")),
  jackknife = alist(
    coef_test(ours),
    pls::jack.test(pls::plsr(y ~ x, count, validation = "CV", jackknife = TRUE))
  ),
  snv = alist(prep_apply(prep_snv(), x), prospectr::standardNormalVariate(x)),
  msc = alist(prep_apply(prep_msc(), x), pls::msc(x)),
  savgol = alist(prep_apply(prep_savgol(5, 2, 1), x), prospectr::savitzkyGolay(x, 1, 2, 5)),
  kennard_stone = alist(
    split_rows(head(x, 2000), 8),
    prospectr::kenStone(head(x, 2000), 8, metric = "euclid")
  )
)

# A few turns may all meet a garbage collection, so a close race is run on.
time_pair <- function(pair, data) {
  calls <- lapply(pair, function(call) function() eval(call, data))
  seconds <- least_seconds(calls, 0.02)
  if (max(seconds) < 1.5 * min(seconds)) pmin(seconds, least_seconds(calls, 1)) else seconds
}

time_shape <- function(shape) {
  data <- simulate_spectra(shape[["n"]], shape[["p"]], shape[["q"]])
  dimnames(data$x) <- list(paste0("s", seq_len(shape[["n"]])), 900 + seq_len(shape[["p"]]) / 2)
  data$count <- min(10, shape[["p"]] %/% 2, shape[["n"]] %/% 3)
  data$gappy <- replace(data$x, sample(length(data$x), length(data$x) / 100), NA)
  data$frame <- data.frame(y = I(data$y), x = I(data$x))
  data$frame$batch <- gl(2, 1, shape[["n"]])
  data$frame$dose <- runif(shape[["n"]])
  data$unobserved <- data$frame
  data$unobserved$y[1] <- NA
  data$ours <- plsreg(y ~ x, data$frame, ncomp = data$count, cv = 10)
  data$theirs <- pls::plsr(y ~ x, data$count, data = data$frame, validation = "CV")
  vapply(pairs, time_pair, c(ours = 0, peer = 0), data)
}

set.seed(settings[2])
shapes <- replicate(settings[1], random_shape(2e6), simplify = FALSE)
seconds <- simplify2array(suppressWarnings(lapply(shapes, time_shape)))
ratios <- seconds["peer", , ] / seconds["ours", , ]
cells <- vapply(shapes, function(shape) prod(shape[c("n", "p")]), 0)
worst <- apply(ratios, 1, which.min)
cat("The peer's time over ours; the largest x that we lose on; our milliseconds at the least.\n")
print(data.frame(
  median = signif(apply(ratios, 1, median), 2),
  least = signif(apply(ratios, 1, min), 2),
  slower_on = rowSums(ratios < 1),
  shape = vapply(shapes[worst], paste, "", collapse = " x "),
  most_cells = apply(ratios < 1, 1, function(lost) max(0, cells[lost])),
  ms = signif(1000 * seconds[cbind(1, seq_along(worst), worst)], 2)
))
