spectra <- tecator$spectra[1:23, ]
plain <- unname(spectra)
by_row <- function(x, f) t(apply(x, 1, f))

test_that("row corrections match their closed forms on every kernel and thread count", {
  position <- as.numeric(colnames(spectra))
  reference <- colMeans(spectra)
  for (kernels in .Call(ffi_kernel_names)) {
    with_tuning(kernels = kernels, thread_work = 1, {
      expect_near(prep_apply(prep_snv(), spectra), by_row(spectra, scale))
      expect_near(
        prep_apply(prep_detrend(3), spectra),
        t(resid(lm(t(spectra) ~ poly(position, 3))))
      )
      expect_near(prep_apply(prep_msc(), spectra), unclass(pls::msc(spectra)))
      expect_near(prep_apply(prep_normalize(), spectra), spectra / sqrt(rowSums(spectra^2)))
      expect_near(prep_apply(prep_normalize("sum"), -spectra), -spectra / rowSums(spectra))
      expect_near(prep_apply(prep_normalize("max"), spectra), spectra / apply(spectra, 1, max))
    })
  }
  water <- sin(position / 9)
  expected <- by_row(spectra, function(row) {
    model <- lm(row ~ reference + poly(position, 2) + water)
    reference + resid(model) / coef(model)[["reference"]]
  })
  expect_near(prep_apply(prep_emsc(interferents = water), spectra), expected)
  expect_near(prep_apply(prep_msc(spectra[2, ]), spectra), unclass(pls::msc(spectra, spectra[2, ])))
  expect_false(prep_msc(reference)$learns)
  expect_true(prep_msc()$learns)
})

test_that("rows past the first panel are corrected, and named if flat", {
  x <- noise(530, 2100) + rep(seq_len(2100) / 100, each = 530)
  expect_near(prep_apply(prep_snv(), x), (x - rowMeans(x)) / apply(x, 1, sd))
  expect_near(prep_apply(prep_msc(), x), unclass(pls::msc(x)))
  x[520, ] <- 3
  expect_refusal(prep_apply(prep_snv(), x), "Row 520 is flat")
  expect_refusal(prep_apply(prep_msc(), x), "Row 520 is flat")
})

test_that("medians match R's, with ties, gaps and weights", {
  for (n in c(1, 2, 7, 40, 301)) {
    x <- round(noise(n, 6, n) * 3)
    weights <- withr::with_seed(n, sample(0:3, n, TRUE) + (seq_len(n) == 1))
    expect_equal(summarize_columns(x, NULL, "median"), apply(x, 2, median))
    expect_equal(summarize_columns(x, NULL, "minimum"), apply(x, 2, min))
    repeated <- x[rep(seq_len(n), weights), , drop = FALSE]
    expect_equal(summarize_columns(x, weights / 3, "median"), apply(repeated, 2, median))
  }
})

test_that("PQN, logarithms and imputation match their closed forms", {
  x <- exp(noise(12, 9))
  x[cbind(c(2, 5, 7), c(1, 1, 4))] <- NA
  reference <- apply(x, 2, median, na.rm = TRUE)
  expect_equal(prep_apply(prep_pqn(), x), x / apply(t(x) / reference, 2, median, na.rm = TRUE))
  expect_equal(prep_apply(prep_log(1, base = 2), x), log2(x + 1))
  expect_equal(prep_apply(prep_log(absorbance = TRUE), x), log10(1 / x))
  filled <- function(fills) ifelse(is.na(x), fills[col(x)], x)
  expect_equal(prep_apply(prep_impute(), x), filled(reference))
  expect_equal(prep_apply(prep_impute("half_min"), x), filled(apply(x, 2, min, na.rm = TRUE) / 2))
  expect_refusal(prep_apply(prep_impute("half_min"), x - 2), "negative ones, as in column 1")
  expect_equal(prep_apply(prep_impute(), cbind(x, NA))[, 10], rep(median(reference), 12))
})

test_that("Box-Cox finds the likeliest power, in any unit", {
  x <- cbind(exp(noise(60, 1)), (noise(60, 1, 2) + 5)^2, 1 / (noise(60, 1, 3) + 4), 7)
  expected <- apply(x[, 1:3], 2, function(column) {
    g <- exp(mean(log(column)))
    changed <- function(power) g + g * ((column / g)^power - 1) / power
    changed(optimize(function(power) var(changed(power)), c(-2, 2), tol = 1e-10)$minimum)
  })
  expect_near(prep_apply(prep_boxcox(), x), cbind(expected, 7), 1e-6)
  expect_near(prep_apply(prep_boxcox(), x * 1e100) / 1e100, prep_apply(prep_boxcox(), x), 1e-7)
  skip_if_not_installed("MASS")
  profile <- MASS::boxcox(x[, 2] ~ 1, lambda = seq(-2, 2, 0.001), plotit = FALSE)
  power <- summarize_columns(x, NULL, "power")[2]
  expect_lt(abs(power - profile$x[which.max(profile$y)]), 0.001)
})

test_that("Savitzky-Golay has the published weights and keeps every column", {
  impulse <- diag(9)
  expect_equal(prep_apply(prep_savgol(5, 2), impulse)[3:7, 5], c(-3, 12, 17, 12, -3) / 35)
  expect_equal(prep_apply(prep_savgol(7, 2, 1), impulse)[2:8, 5], (-3:3) / 28)
  expect_equal(prep_apply(prep_savgol(5, 2, 2), impulse)[3:7, 5], c(2, -1, -2, -1, 2) / 7)
  first <- fitted(lm(plain[1, 1:11] ~ poly(1:11, 3)))[1:6]
  expect_near(prep_apply(prep_savgol(11, 3), plain)[1, 1:6], first)
})

test_that("derivatives are exact on polynomials, on any axis", {
  uneven <- cumsum(withr::with_seed(1, runif(30, 1, 3)))
  for (axis in list(seq(2, 60, 2), seq(60, 2, -2), uneven, rev(uneven))) {
    x <- rbind(axis^3 - 4 * axis, 2 * axis^2)
    expect_near(prep_apply(prep_savgol(7, 3, 1, axis), x), rbind(3 * axis^2 - 4, 4 * axis))
    colnames(x) <- axis
    expect_near(prep_apply(prep_savgol(7, 3, 2), x), rbind(6 * axis, 4), 1e-8)
  }
})

test_that("rounded names count as their grid, and no window crosses a gap", {
  axis <- 900 + 1.63 * (1:200)
  x <- matrix(axis, 1, dimnames = list(NULL, round(axis)))
  expect_near(prep_apply(prep_savgol(5, 2, 1), x), rep(1, 200), 1e-3)
  steps <- list(prep_range(drop = c(11, 20)), prep_savgol(5, 2, 1))
  expect_equal(c(prep_apply(steps, rep(c(0, NA, 9), each = 10))), numeric(20))
})

test_that("a filter matches local least squares for any number of rows, and keeps rows apart", {
  withr::local_seed(1)
  stretches <- list(2 * (1:150), 400 + cumsum(runif(12, 1, 3)), 600 + 3 * (1:9))
  slopes_within <- function(axis) {
    vapply(seq_along(axis), FUN.VALUE = axis, function(j) {
      window <- min(max(j - 3, 1), length(axis) - 6) + 0:6
      replace(0 * axis, window, qr.solve(outer(axis[window] - axis[j], 0:2, `^`), diag(7))[2, ])
    })
  }
  axis <- unlist(stretches)
  stretch <- rep(seq_along(stretches), lengths(stretches))
  filter <- diag(length(axis))
  for (k in seq_along(stretches)) {
    filter[stretch == k, stretch == k] <- slopes_within(stretches[[k]])
  }
  for (rows in c(1:3, 7, 10, 33, 512, 513, 1030)) {
    x <- matrix(rnorm(rows * length(axis)), rows)
    learnt <- prep_fit(prep_savgol(7, 2, 1, axis), x)
    expect_near(with_tuning(predict(learnt, x), thread_work = 1), x %*% filter)
    x[rows, 80] <- NA
    expect_equal(predict(learnt, x), x %*% filter)
  }
})

test_that("an axis has a gap only where a step dwarfs both its neighbours and the median", {
  expect_identical(axis_gaps(c(1:5, 20:24, 40)), c(5L, 10L))
  expect_identical(axis_gaps(c(40, 24:20, 5:1)), c(1L, 6L))
  for (axis in list(numeric(), 1, 1:2, rep(1:6, each = 3), c(1:5, 15, 25:30), 1.5^(1:20))) {
    expect_identical(axis_gaps(axis), integer())
  }
})

test_that("the baseline matches dense asymmetric least squares", {
  penalty <- 1e3 * crossprod(diff(diag(100), differences = 2))
  expected <- by_row(plain[1:3, ], function(row) {
    weights <- rep(1, 100)
    for (round in 1:10) {
      baseline <- solve(diag(weights) + penalty, weights * row)
      weights <- ifelse(row > baseline, 0.01, 0.99)
    }
    row - baseline
  })
  expect_near(prep_apply(prep_baseline(1e3), plain[1:3, ]), expected, 1e-7)
})

test_that("ranges go by the axis, whichever way it runs", {
  position <- as.numeric(colnames(spectra))
  kept <- position >= 900 & position <= 1000 & !(position >= 940 & position <= 960)
  step <- prep_range(c(1000, 900), drop = c(940, 960))
  expect_equal(prep_apply(step, spectra), spectra[, kept], ignore_attr = "class")
  expect_equal(colnames(prep_apply(step, spectra[, 100:1])), rev(colnames(spectra)[kept]))
  expect_near(prep_apply(list(step, prep_savgol(3, 2, axis = position)), plain), plain[, kept])
  expect_refusal(prep_apply(step, plain), "runs from 1 to 100")
  expect_refusal(prep_apply(prep_range(drop = c(900, 950)), plain), "give `axis`")
  expect_refusal(prep_range(1:3), "two numbers")
  expect_refusal(prep_range(), "needs `keep` or `drop`")
})

test_that("bad spectra and settings are refused by name", {
  flat <- replace(plain, row(plain) == 4, 0.1)
  expect_refusal(prep_apply(prep_snv(), flat), "Row 4 is flat")
  expect_refusal(prep_apply(prep_msc(), flat), "Row 4 is flat")
  expect_refusal(plsreg(flat, 1:23, prep = prep_snv(), subset = 3:20), "Row 4 is flat")
  expect_refusal(prep_apply(prep_normalize(), flat - 0.1), "Row 4 is all zeros")
  expect_refusal(prep_apply(prep_pqn(), flat - 0.1), "Row 4 is mostly zero")
  expect_refusal(prep_apply(prep_pqn(), flat * 0), "no reference")
  expect_refusal(prep_apply(prep_log(), flat - 0.1), "row 4, column 1.*offset")
  expect_refusal(prep_apply(prep_boxcox(), flat - 0.2), "row 4, column 1.*offset")
  expect_refusal(prep_savgol(4), "odd whole number from 3")
  expect_refusal(prep_savgol(5, 5), "from 0 to 4")
  expect_refusal(prep_savgol(5, 1, 2), "from 0 to 1")
  expect_refusal(prep_apply(prep_savgol(101), plain), "from 3 to 100")
  expect_refusal(
    prep_apply(prep_savgol(3, 2, axis = rep(1:50, each = 2)), plain),
    "repeats a value"
  )
  expect_refusal(prep_apply(prep_savgol(axis = 1:9), plain), "`axis` has 9 values")
  expect_refusal(prep_detrend(axis = c(1, 3, 2)), "rise or fall")
  expect_refusal(prep_apply(prep_snv(), plain[, 1, drop = FALSE]), "at least 2 columns")
  expect_refusal(prep_apply(prep_msc(1:3), plain), "`reference` has 3 values")
  expect_refusal(prep_apply(prep_msc(rep(1, 100)), plain), "cannot tell the reference")
  expect_refusal(prep_msc(c(1, NA)), "finite")
  expect_refusal(prep_apply(prep_snv, plain), "add `\\(\\)`")
  expect_refusal(prep_apply(prep_snv(), plain[0, ]), "no rows")
  expect_refusal(prep_snv(window = 3), "takes none")
})

test_that("learnt steps print, plot and replay", {
  learnt <- prep_fit(list(prep_range(c(900, 1000)), prep_msc()), spectra)
  expect_match(
    printed(learnt),
    "100 columns into 50.*1. keeping 900 to 1000.*2. MSC \\(learns from rows"
  )
  expect_match(printed(prep_snv()), "SNV \\(each row alone")
  new <- tecator$spectra[30:31, ]
  expected <- pls::msc(new[, 26:75], colMeans(spectra[, 26:75]))
  expect_near(predict(learnt, new[, 100:1]), unclass(expected))
  expect_near(predict(learnt, new[1, ]), expected[1, ])
  expect_equal(dim(predict(learnt, new[0, ])), c(0, 50))
  expect_refusal(predict(learnt), "`newdata` is missing")
  local_device()
  drawn <- plot(learnt, new)
  expect_near(drawn$after$value, unclass(expected))
  expect_equal(range(drawn$before$position), c(850, 1050))
})

test_that("SNV keeps its digits beside a spike or a high level", {
  withr::local_seed(1)
  rows <- matrix(rnorm(3 * 50000), 3)
  rows[1, 1] <- 1e9
  rows[2, ] <- rows[2, ] + 1e6
  centred <- rows - rowMeans(rows)
  expected <- centred / sqrt(rowSums(centred^2) / (ncol(rows) - 1))
  treated <- prep_apply(prep_snv(), rows)
  expect_equal(rowSums(treated^2), rep(ncol(rows) - 1, 3), tolerance = 1e-11)
  expect_equal(treated, expected, tolerance = 1e-9)
})

test_that("a step alone gives what a chain of that step gives", {
  withr::local_seed(1)
  steps <- list(
    prep_snv(),
    prep_msc(),
    prep_emsc(),
    prep_detrend(),
    prep_savgol(5, 2, 1),
    prep_normalize(),
    prep_baseline()
  )
  waves <- 900 + cumsum(sample(3, 24, TRUE))
  for (columns in list(NULL, waves, paste0("V", 1:24), c("heat", waves[-1]))) {
    for (rows in list(NULL, letters[1:5])) {
      spectra <- matrix(runif(120), 5, dimnames = list(sample = rows, wave = columns))
      for (step in steps) {
        expect_identical(prep_apply(step, spectra), prep_apply(list(step), spectra))
      }
    }
  }
})
