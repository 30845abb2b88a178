data <- simulate(20, 5)
x <- data$x
y <- data$y
plain <- plsreg(x, y)

test_that("a constant column is as if absent", {
  for (value in c(7, 0, 0.1)) {
    for (method in c("auto", "nipals")) {
      fit <- plsreg(cbind(x, flat = value), y, method = method)
      expect_identical(coef(fit)[["flat"]], 0)
      expect_near(coef(fit)[-7], coef(plain))
      expect_near(component_table(fit)[-1, ], component_table(plain)[-1, ])
    }
  }
  expect_message(fit <- plsreg(x * 0, y, 2), "Stopped at 0")
  expect_near(predict(fit, x), rep(mean(y), 20))
})

test_that("a column constant within one training fold is left out there", {
  for (wide in list(NULL, noise(20, 30))) {
    spiked <- cbind(x, wide, spike = c(3.3, rep(0.1, 19)))
    for (route in c("rows", "xtx", "xxt", "columns")) {
      fit <- with_tuning(plsreg(spiked, y, 3, cv = cv_loo()), route = route)
      expect_near(out_of_fold(fit, 3), reference_cv(spiked, y, 3, 1:20))
    }
  }
})

test_that("extraction stops at the rank or an exact fit, and says so once", {
  design <- as.matrix(expand.grid(a = c(-1, 1), b = c(-1, 1), c = c(-1, 1)))
  exact <- drop(design %*% 1:3)
  for (method in c("auto", "nipals", "simpls")) {
    said <- capture_messages(fit <- plsreg(design, exact, 3, cv = cv_loo(), method = method))
    expect_length(said, 1)
    expect_identical(fit$ncomp, 1L)
    expect_near(coef(fit, ncomp = 3), 0:3)
    expect_true(all(is.finite(component_table(fit)$press)))
  }
  for (copies in c(2, 9)) {
    for (shift in c(0, 1e6)) {
      expect_message(fit <- plsreg(x[, rep(1:3, copies)] + shift, y, 6, cv = cv_loo()), "rank of x")
      expect_identical(fit$ncomp, 3L)
      expect_near(out_of_fold(fit, 3), reference_cv(x[, 1:3], y, 3, 1:20), 1e-8)
    }
  }
})

test_that("a count above the limit stops there, with the reason", {
  expect_message(fit <- plsreg(x, y, 9), "5 predictors", class = "briskpls_message")
  expect_identical(fit$ncomp, 5L)
  expect_message(fit <- plsreg(x[1:4, ], y[1:4], 1e9), "4 rows allow no more")
  expect_identical(fit$ncomp, 3L)
  expect_refusal(predict(plsreg(x, y, 2), x, ncomp = 3), "max_ncomp = 3")
})

test_that("a constant response is an error alone, and a constant among others", {
  expect_refusal(plsreg(x, rep(0.1, 20)), "constant")
  fit <- plsreg(x, cbind(y, flat = 0.1))
  expect_near(predict(fit, x), cbind(predict(plain, x), 0.1))
  expect_near(component_table(fit)$q2, component_table(plain)$q2)
  expect_identical(summary(fit)$responses$q2[2], NA_real_)
})

test_that("units do not matter", {
  for (columns in list(x, cbind(x, noise(20, 30)))) {
    for (scale in list(TRUE, FALSE, "pareto")) {
      fit <- function(x, y) plsreg(x, y, scale = scale, select = "one_se", max_ncomp = 5)
      expected <- fit(columns, y)
      for (unit in c(1e-100, 1e100)) {
        expect_near(predict(fit(columns * unit, y), columns * unit), fitted(expected))
        expect_near(
          fitted(fit(columns * unit, y * unit), type = "cv") / unit,
          fitted(expected, type = "cv")
        )
        expect_near(assess(fit(columns, y * unit))$r, assess(expected)$r)
      }
      expect_near(predict(fit(columns + 1e6, y), columns + 1e6), fitted(expected), 1e-8)
    }
  }
  unequal <- x * rep(10^c(-4, -2, 0, 2, 4), each = 20)
  for (route in c("rows", "xtx")) {
    expect_near(
      fitted(with_tuning(plsreg(unequal, y, 5, scale = FALSE), route = route)),
      fitted(lm(y ~ x))
    )
  }
  expect_refusal(plsreg(x * 1e200, y), "`x` has a column whose values are too large")
  expect_refusal(plsreg(x, y * 1e-200), "`y` has a column")
})

test_that("infinite and missing cells are named", {
  expect_refusal(plsreg(replace(x, c(43, 50), Inf), y), "infinite value in row 3, column \"v3\"")
  expect_refusal(plsreg(x, replace(y, 4, -Inf), subset = -1), "`y` has an infinite value in row 4")
  for (missing in c(NA, NaN)) {
    gappy <- replace(x, 23, missing)
    expect_refusal(plsreg(gappy, y, subset = -1), "row 3, column \"v2\".*\"omit\".*\"estimate\"")
    expect_message(fit <- plsreg(gappy, y, na_action = "omit"), "Dropped 1 row")
    expect_near(coef(fit), coef(plsreg(x[-3, ], y[-3])))
  }
  expect_refusal(plsreg(cbind(x, empty = NA), y, na_action = "omit"), "\"empty\" has the most")
})

test_that("rows without a response or any predictor are dropped, keeping the rest aligned", {
  holed <- x
  holed[5, ] <- NA
  by_row <- list(
    groups = rep(1:10, each = 2),
    weights = replace(1:20, 2, NA),
    cv = rep(1:5, each = 4)
  )
  said <- capture_messages(fit <- do.call(plsreg, c(list(holed, replace(y, 2, NA)), by_row)))
  expect_length(said, 1)
  expect_match(said, "Dropped 2 rows")
  kept <- -c(2, 5)
  expected <- do.call(plsreg, c(list(x[kept, ], y[kept]), lapply(by_row, `[`, kept)))
  expect_equal(component_table(fit), component_table(expected))
  expect_named(fitted(fit), as.character((1:20)[kept]))
})

test_that("every method works for noise, one column, few rows and no components", {
  local_device()
  fits <- list(
    plsreg(x, noise(20, 1, 5)),
    plsreg(x, y, 0),
    plsreg(x[, 1], y),
    plsreg(x, y, 1),
    plsreg(x[1:3, ], y[1:3]),
    plsreg(x[1:4, ], y[1:4], cv = 10),
    plsreg(x, cbind(y, y^2), 0, cv = 3)
  )
  expect_identical(fits[[1]]$ncomp, 0L)
  for (fit in fits) {
    expect_match(printed(fit), paste("Kept", fit$ncomp, "component"))
    expect_match(printed(summary(fit)), "RMSE")
    expect_near(predict(fit, fit$data$x), fitted(fit))
    expect_type(plot(fit), "list")
    for (part in list(x_scores, x_loadings, x_weights, x_rotations, y_scores, y_loadings)) {
      expect_identical(ncol(part(fit)), fit$ncomp)
    }
  }
  expect_refusal(plsreg(x[1:2, ], y[1:2]), "at least 3 rows")
  expect_refusal(plsreg(x[1, , drop = FALSE], y[1]), "at least 2")
})

test_that("every kind of table gives the result of a plain matrix", {
  values <- cbind(round(x * 10), y > 2)
  colnames(values) <- c("1100", "a b", "\u03bb", "stop(\"{x}\")", "`", "flag")
  expected <- coef(plsreg(values, y))
  frame <- data.frame(values, check.names = FALSE)
  frame[1:5] <- lapply(frame[1:5], as.integer)
  frame$flag <- frame$flag == 1
  integers <- array(as.integer(values), dim(values), list(rep("same", 20), colnames(values)))
  tables <- list(frame, integers, data.frame(block = I(values)))
  if (requireNamespace("tibble", quietly = TRUE)) {
    tables <- c(tables, list(tibble::as_tibble(frame)))
  }
  if (requireNamespace("data.table", quietly = TRUE)) {
    tables <- c(tables, list(data.table::as.data.table(frame)))
  }
  for (table in tables) {
    fit <- plsreg(table, y)
    expect_identical(coef(fit), expected)
    expect_near(predict(fit, table), cbind(1, values) %*% expected)
    if (is.data.frame(table)) expect_identical(coef(plsreg(y ~ ., table)), expected)
  }
})

test_that("a dot stands for 50,000 columns", {
  values <- noise(6, 50000)
  frame <- as.data.frame(values)
  frame$y <- 1:6
  fit <- plsreg(y ~ . - V1 + I(V2^2), frame, ncomp = 2)
  expect_near(predict(fit, frame), fitted(plsreg(cbind(values[, -1], values[, 2]^2), 1:6, 2)))
})

test_that("text is refused with its cause, unless a formula names it as a category", {
  frame <- data$frame
  with_id <- cbind(frame, id = paste0("s", 1:20))
  expect_refusal(plsreg(r1 ~ ., with_id), "text in column \"id\"")
  expect_refusal(plsreg(r1 ~ .^2, with_id), "text in column \"id\"")
  expect_refusal(plsreg(with_id[-6], y), "text in column \"id\"")
  expect_refusal(plsreg(as.matrix(with_id), y), "text in column \"id\"")
  expect_refusal(plsreg(r1 ~ ., transform(with_id, id = factor(id))), "text in column \"id\"")
  expect_near(coef(plsreg(r1 ~ . - id, with_id)), coef(plain))
  for (cell in c("1,23", "<0.5", "n.d.")) {
    frame$v2 <- replace(format(x[, 2]), 7, cell)
    cause <- paste0("column \"v2\" were read as text, such as \"", cell, "\" in row 7")
    expect_refusal(plsreg(r1 ~ ., frame), cause)
    expect_refusal(plsreg(r1 ~ v1 + v2, frame), cause)
    expect_refusal(plsreg(r1 ~ v1 * v2, frame), cause)
    expect_refusal(plsreg(r1 ~ ., transform(frame, v2 = factor(v2))), cause)
    expect_refusal(plsreg(v2 ~ v1, frame), "read as text")
  }
  expect_refusal(plsreg(data.frame(z = 1:20 * 1i), y), "<complex>")
})

test_that("formulas are coded as lm codes them", {
  frame <- cbind(
    data$frame,
    f = gl(4, 5, labels = letters[4:1]),
    text = c("p", "q"),
    o = ordered(rep_len(1:3, 20))
  )
  degree <- 2
  formulas <- list(
    r1 ~ f + v1 + text + o,
    r1 ~ v1 * f,
    r1 ~ v1 + log(v2 + 50) + v3 + I(v1^2),
    log(r1 + 9) ~ v1:text + v2,
    r1 ~ poly(v1, degree) + v2,
    r1 ~ (v1 + v2 + v3)^2 - v1:v3 - v2,
    r1 ~ . - text - (v1 + v2) + v1,
    y ~ x + 1
  )
  for (formula in formulas[1:7]) {
    fit <- suppressMessages(plsreg(formula, frame, ncomp = 50))
    expect_equal(coef(fit), coef(lm(formula, frame)))
    expect_near(predict(fit, frame[3:1, ]), fitted(lm(formula, frame))[3:1])
  }
  expect_near(coef(plsreg(formulas[[8]])), coef(plain))
  expect_named(
    coef(plsreg(r1 ~ f, frame, subset = f != "d", ncomp = 1)),
    c("(Intercept)", "fb", "fa")
  )
})

test_that("groups, weights and subset may name columns, which a dot then skips", {
  frame <- cbind(data$frame, id = rep(letters[1:10], 2), w = 1:20)
  expected <- component_table(plsreg(x, y, groups = frame$id, weights = 1:20, subset = -1))
  expect_equal(
    component_table(plsreg(r1 ~ ., frame, groups = id, weights = w, subset = w > 1)),
    expected
  )
  expect_equal(
    component_table(plsreg(r1 ~ ., frame, groups = ~id, weights = ~w, subset = -1)),
    expected
  )
  expect_equal(coef(update(plain, subset = -integer())), coef(plain))
  expect_equal(coef(update(plsreg(r1 ~ ., data$frame), . ~ . - v1)), coef(plsreg(x[, -1], y)))
})

test_that("mistakes in a call are errors that name them", {
  frame <- data$frame
  expect_refusal(plsreg(v1 + v2 ~ ., frame), "cbind\\(v1, v2\\).*I\\(v1 \\+ v2\\)")
  expect_refusal(plsreg(x, gl(2, 10)), "plsclass")
  expect_refusal(plsreg(cbind(Species, Sepal.Width) ~ ., iris), "plsclass")
  expect_refusal(plsreg(r1 ~ v1 + nowhere, frame), "\"nowhere\"")
  expect_refusal(plsreg(nowhere ~ v1, frame), "nowhere")
  expect_refusal(plsreg(r1 ~ r1 + v1, frame), "also a predictor")
  expect_refusal(plsreg(r1 ~ . - 1, frame), "center = FALSE")
  expect_refusal(plsreg(r1 ~ v1 + offset(v2), frame), "offset")
  expect_refusal(plsreg(r1 ~ 1, frame), "no predictors")
  expect_refusal(plsreg(~v1, frame), "no response")
  expect_refusal(plsreg(y ~ .), "needs `data`")
  expect_refusal(plsreg(x), "`y` is missing")
  expect_refusal(plsreg(x, y[-1]), "20 rows, but the response has 19")
  expect_refusal(plsreg(x, y, 1.5), "`ncomp` must be a whole number")
  expect_refusal(plsreg(x, y, scale = "auto"), "`scale`")
  expect_refusal(plsreg(x, y, center = NA), "`center`")
  expect_refusal(plsreg(x, y, select = "best"), "`select`")
  expect_refusal(plsreg(x, y, q2_limit = 2), "`q2_limit`")
  expect_refusal(plsreg(x, y, weights = -3:16), "row 1 has -3")
  expect_refusal(plsreg(x, y, groups = c(1:19, NA)), "`groups` is missing in row 20")
  expect_refusal(plsreg(x, y, subset = 0:30), "`subset`")
  expect_refusal(plsreg(x, y, subset = c(1:9, 9)), "row 9 twice")
  expect_refusal(component_table(lm(y ~ x)), "must be a model")
})

test_that("a misspelt argument is an error everywhere", {
  expect_refusal(plsreg(x, y, sclae = FALSE), "Did you mean `scale`")
  expect_refusal(plsreg(r1 ~ ., data$frame, group = 1:20), "`group`")
  expect_refusal(plsreg(x, y, 2, 3), "unnamed")
  for (method in list(predict, coef, fitted, residuals, nobs, print, summary, plot, update)) {
    expect_refusal(method(plain, n_comps = 2), "`n_comps`")
  }
})

test_that("fold labels are checked", {
  expect_refusal(plsreg(x, y, cv = 1:19), "each of the 20 rows, but has 19")
  expect_refusal(plsreg(x, y, cv = rep(1, 20)), "single fold")
  expect_refusal(plsreg(x, y, cv = 1), "at least 2")
  expect_refusal(
    plsreg(x, y, cv = rep(1:2, 10), groups = rep(1:10, each = 2)),
    "splits a group: rows 1 and 2"
  )
  expect_refusal(plsreg(x, y, groups = rep(1, 20)), "2 groups")
})

test_that("replicate scans stay together, with or without groups", {
  best_q2 <- function(fit) max(component_table(fit)$q2)
  for (samples in c(7, 20, 150)) {
    scans <- replicate_scans(samples, 300)
    grouped <- plsreg(scans$x, scans$y, groups = scans$group)
    found <- plsreg(scans$x, scans$y)
    expect_lt(best_q2(grouped), 0.1)
    expect_equal(component_table(found), component_table(grouped))
    expect_match(printed(found), "replicates")
  }
  expect_gt(best_q2(plsreg(scans$x, scans$y, cv = cv_loo())), 0.99)
})

test_that("ordinary ties and few distinct values are not taken for replicates", {
  for (seed in 1:10) {
    data <- simulate(sample(c(30, 90, 500), 1), 8, seed = seed)
    classes <- rep_len(1:5, nrow(data$x))
    expect_null(find_replicates(data$x, cbind(round(data$y, 1)), "unit"))
    expect_null(find_replicates(data$x, cbind(round(data$y)), "unit"))
    expect_null(find_replicates(data$x + 100 * classes, cbind(classes), "none"))
  }
})

test_that("the error of no components comes from the real folds", {
  fit <- plsreg(x, 1:20, cv = cv_blocks(2))
  expect_near(component_table(fit)$press[1], sum((1:10 - 15.5)^2, (11:20 - 5.5)^2))
})

test_that("a request beyond the memory limit is refused with its size", {
  withr::local_options(briskpls.memory_gb = 1e-6)
  expect_refusal(plsreg(x, y, cv = cv_kfold(5, 100)), "would take 1e-04 GB")
})

test_that("a long call shows progress and can be interrupted, leaving all in order", {
  skip_on_cran()
  long <- list(x = noise(1500, 1500), y = noise(1500, 1, 2))
  withr::defer(setTimeLimit())
  setTimeLimit(elapsed = 60, transient = TRUE)
  withr::local_options(briskpls.progress = TRUE, cli.progress_show_after = 0, cli.dynamic = FALSE)
  stopped <- tryCatch(
    plsreg(long$x, long$y, 1000, cv = cv_kfold(1500, 20), method = "nipals"),
    cliMessage = function(progress) "progress"
  )
  expect_identical(stopped, "progress")
  withr::local_options(briskpls.progress = FALSE)
  expect_error(
    {
      setTimeLimit(elapsed = 0.3, transient = TRUE)
      plsreg(long$x, long$y, 1000, cv = cv_loo(), method = "nipals")
    },
    "time limit"
  )
  expect_identical(coef(plsreg(x, y)), coef(plain))
})

test_that("a spreadsheet's empty column is left out, unless the formula names it", {
  sheet <- data.frame(x, X = NA)
  expect_message(fit <- plsreg(sheet, y), "Left out the empty column \"X\"")
  expect_identical(predict(fit, sheet), predict(plain, x))
  sheet$y <- replace(y, 2, NA)
  fit <- suppressMessages(plsreg(y ~ ., sheet))
  expect_equal(coef(fit), coef(plsreg(x[-2, ], y[-2])))
  expect_refusal(suppressMessages(plsreg(y ~ . + X, sheet)), "missing cell")
})

test_that("a file read with the wrong separator is recognisable from the error", {
  sheet <- read.csv(text = "fat;a;b\n1;2;3")
  expect_refusal(plsreg(fat ~ ., sheet), "lacks the response \"fat\"; it has \"fat.a.b\"")
})

test_that("missing cells are handled beside several matrix columns, with no steps to place", {
  frame <- data.frame(y = noise(20, 1)[, 1], a = I(noise(20, 3, 2)), b = I(noise(20, 4, 3)))
  whole <- plsreg(y ~ a + b, frame[-2, ], ncomp = 2)
  frame$a[2, 2] <- NA
  expect_refusal(plsreg(y ~ a + b, frame, ncomp = 2), "missing cell in row 2")
  expect_message(fit <- plsreg(y ~ a + b, frame, ncomp = 2, na_action = "omit"), "Dropped 1 row")
  expect_equal(coef(fit), coef(whole))
  expect_equal(plsreg(y ~ a + b, frame, ncomp = 2, na_action = "estimate")$n, 20)
  read <- function(k) list(frame[-1], frame$y)
  expect_message(chunked <- plsreg_chunked(1, read, 2, na_action = "omit"), "Dropped 1 row")
  expect_near(coef(chunked), coef(whole))
  fits <- list(whole = update(whole, cv = 4, data = frame[-2, ]), plain = list())
  expect_no_error(do.call(compare_models, fits))
})

test_that("changing a data.table in place leaves what was learnt from it alone", {
  skip_if_not_installed("data.table")
  uses <- alist(
    plsreg(only, table$y, 2),
    plsreg(x, table$y, 2, weights = table$w, groups = table$batch, cv = table$fold),
    plsreg(others, both, 2),
    plsreg(y ~ . - batch, table, cv = cv_kfold(3, strata = table$batch), weights = w),
    plsreg(y ~ poly(V1, 2) + log(w) + V2, table, ncomp = 2, groups = ~batch),
    plsreg(table$V1, table$y, 1),
    plsclass(only, table$site),
    plsreg_kernel(only, table$y, ncomp = 2),
    plsreg_mixed(y ~ V1 + V2, table, random = ~batch, ncomp = 1),
    plsreg_mixed(only, table$y, table$batch, 1),
    prep_fit(prep_detrend(axis = waves$nm), only),
    summarize_chunk(only, table$y, weights = table$w)
  )
  for (use in uses) {
    withr::local_seed(1)
    x <- matrix(rnorm(600), 100)
    only <- data.table::as.data.table(x)
    others <- data.table::data.table(x, site = gl(2, 50))
    both <- data.table::data.table(a = rnorm(100), b = rnorm(100))
    waves <- data.table::data.table(nm = 900 + 1:6)
    table <- data.table::data.table(y = rnorm(100), x, w = runif(100), site = gl(2, 50))
    data.table::set(table, j = c("batch", "fold"), value = list(rep(1:10, 10), rep(1:2, 50)))
    learnt <- eval(use)
    before <- unserialize(serialize(learnt, NULL))
    for (changed in list(only, others, both, waves, table)) {
      data.table::setorderv(changed, names(changed)[1], -1L)
      data.table::setcolorder(changed, rev(names(changed)))
    }
    expect_identical(learnt, before, label = deparse1(use))
  }
})

test_that("columns are found and left out as by base R", {
  withr::local_seed(1)
  pool <- c(letters, "", NA, "NA", "\u00b5m", iconv("\u00b5m", "UTF-8", "latin1"))
  for (case in 1:100) {
    names <- sample(pool, sample(0:40, 1), replace = TRUE)
    wanted <- sample(pool, sample(0:20, 1), replace = TRUE)
    found <- which_among(names, wanted)
    expect_identical(found, which(names %in% wanted))
    expect_identical(numbers_without(length(names), found), which(!names %in% wanted))
  }
})
