test_that("print shows Q2h against its limit, and why the count was kept", {
  fit <- plsreg(octane ~ ., cornell)
  expect_match(printed(fit), "Q2h >= 0.0975 .* 0.881 yes .* -0.159 no")
  expect_match(printed(fit), "Kept 3 components: the least .* keeps 1 component")
  expect_match(
    printed(update(fit, select = "q2_residual")),
    "component 4 is the first below .* residual form keeps 3"
  )
  expect_match(printed(update(fit, select = "one_se")), "one standard error")
  expect_match(printed(update(fit, select = "q2", max_ncomp = 1)), "every component computed")
  expect_match(
    printed(update(fit, ncomp = 2, cv = cv_kfold(4, 2))),
    "sd\\(PRESS\\).*set by `ncomp`"
  )
  expect_lte(length(capture.output(plsreg(fat ~ spectra, tecator))), 30)
})

test_that("plots return their data and restore par()", {
  local_device()
  fit <- plsreg(fat ~ spectra, tecator)
  graphics::par(cex = 1.1, mar = 4:1)
  before <- graphics::par(no.readonly = TRUE)
  drawn <- expect_invisible(plot(fit))
  expect_equal(graphics::par(no.readonly = TRUE), before)
  expect_equal(drawn$validation, component_table(fit))
  expect_equal(drawn$q2$q2h, component_table(fit)$q2h[-1])
  expect_near(drawn$predicted$cv, fitted(fit, type = "cv"))
  expect_near(drawn$scores[1:2], x_scores(fit)[, 1:2])
  expect_near(drawn$coefficients$position, as.numeric(colnames(tecator$spectra)))
  expect_near(drawn$coefficients$coefficient, coef(fit)[-1])
})

test_that("every panel is drawn on an axis that falls, as wavenumbers do", {
  local_device()
  x <- noise(30, 40)
  colnames(x) <- paste(4000 - 10 * seq_len(40), "cm-1")
  fit <- plsreg(x, x[, 1:2] + noise(30, 2), 3)
  for (panel in setdiff(names(model_panels(fit)), "s_plot")) {
    expect_s3_class(plot(fit, panel), "data.frame")
  }
  plot(fit, "loadings")
  expect_gt(graphics::par("usr")[1], graphics::par("usr")[2])
})

test_that("names read in the wrong encoding are shown escaped", {
  skip_if_not(l10n_info()[["UTF-8"]])
  local_device()
  micro <- rawToChar(as.raw(0xb5))
  x <- `colnames<-`(noise(20, 12), paste0(11:22, micro, "m"))
  fit <- plsreg(x, `colnames<-`(noise(20, 2, 2), c(paste0(micro, "g"), "b")), 2, prep = prep_snv())
  expect_match(tail(capture.output(summary(fit)), 2)[1], "\\xb5g", fixed = TRUE)
  expect_equal(plot(fit, "loadings")$position, 11:22)
})

test_that("a single panel repeats for each response", {
  local_device()
  fit <- plsreg(linnerud[1:3], linnerud[4:6], 2, subset = -1)
  expect_identical(unique(plot(fit, "predicted")$response), names(linnerud)[4:6])
  expect_identical(unique(plot(fit, 5, response = "jumps")$response), "jumps")
  expect_near(
    plot(fit, "scores", comps = 2, colour = linnerud$pulse > 55)$comp2,
    x_scores(fit)[, 2]
  )
  expect_refusal(plot(fit, "score"), "`which` must be")
  expect_refusal(plot(fit, "scores", comps = 2:3), "`comps`")
  expect_refusal(plot(fit, "scores", colour = 1:3), "`colour`")
})

test_that("names give the very numbers that R reads, whatever stands around them", {
  withr::local_seed(1)
  for (decimals in c(0:5, 7)) {
    numbers <- sprintf("%.*f", decimals, sort(runif(300, -50, 12000), decimals %% 2 == 0))
    expected <- as.numeric(numbers)
    for (form in c("%s", " %s ", "wl_%s", "mz %sDa", "%s cm-1", "X%s.nm", "%s_1", "%s \u00b5m")) {
      expect_identical(axis_from_names(sprintf(form, numbers))$values, expected)
    }
    expect_equal(axis_from_names(numbers)$rounding, if (decimals < 7) 10^-decimals)
  }
  expect_identical(axis_from_names(c(".5", "1", "1.5e1", "1e+05"))$values, c(0.5, 1, 15, 1e5))
  expect_identical(axis_from_names(c("1 \u00b5m", "3 \u00b5m"))$unit, "\u00b5m")
  for (odd in c(NA, "", "-", ".", "X", "1e999", "3 nm", "3.1.4", strrep("9", 5000))) {
    expect_null(axis_from_names(c("1", "2", odd)))
  }
})

test_that("an axis is read from names that spell one", {
  expect_identical(
    axis_from_names(c("900 nm", "902 nm")),
    list(values = c(900, 902), unit = "nm", rounding = 1)
  )
  expect_identical(axis_from_names(c("X1100.5", "X1098"))$values, c(1100.5, 1098))
  for (names in list(
    c("V1", "V2", "V3"),
    c("a10", "b20"),
    c("3", "1", "2"),
    c("weight", "waist"),
    NULL
  )) {
    expect_null(axis_from_names(names))
  }
})

test_that("long lines and many points are thinned without losing their extremes", {
  values <- replace(numeric(20000), c(777, 15000), c(5, -3))
  line <- line_points(seq_along(values), values)
  expect_lte(length(line$x), 3000)
  expect_equal(range(line$y), c(-3, 5))
  local_device()
  data <- simulate(25000, 2)
  fit <- plsreg(data$x, data$y, 2)
  expect_near(plot(fit, "scores", colour = data$y), x_scores(fit))
  key <- colour_key(1:100)
  expect_equal(key$labels, c("1", "34", "67", "100"))
  expect_equal(key$col[c(1, 100)], key$key_col[c(1, 4)])
})

test_that("each stretch of a line keeps its extremes in order, whatever is missing", {
  withr::local_seed(1)
  values <- replace(rnorm(103), c(sample(90, 10), 11:20), NA)
  stretches <- split(seq_along(values), (seq_along(values) - 1) %/% 10)
  expected <- lapply(stretches, function(places) {
    found <- places[c(which.min(values[places]), which.max(values[places]))]
    if (length(found) > 0) sort(found) else places[c(1, 1)]
  })
  expect_equal(stretch_extremes(values, 10), unlist(expected, use.names = FALSE))
})
