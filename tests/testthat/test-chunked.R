data <- simulate(150, 7, 2)
sizes <- c(0, 40, 1, 0, 13, 2, 30, 1, 24, 9, 20, 10)
chunk <- rep(seq_along(sizes), sizes)
reader <- function(x, y) {
  function(k) {
    list(
      x = x[chunk == k, if (k %% 2 == 0) 1:7 else 7:1, drop = FALSE],
      y = as.matrix(y)[chunk == k, , drop = FALSE]
    )
  }
}
read <- reader(data$x, data$y)

expect_same_model <- function(chunked, whole, tolerance = 1e-9) {
  expect_equal(chunked$ncomp, whole$ncomp)
  expect_equal(component_table(chunked), component_table(whole), tolerance = tolerance)
  expect_near(coef(chunked), coef(whole), tolerance)
  for (part in c(x_loadings, x_rotations, y_loadings, vip_scores)) {
    expect_near(part(chunked), part(whole), tolerance)
  }
}

test_that("uneven, one-row, empty and reordered chunks give the model of the stacked rows", {
  folds <- (chunk - 1) %% 10
  for (setting in list(
    list(),
    list(scale = FALSE, method = "simpls"),
    list(scale = "pareto", center = FALSE, select = "q2_residual"),
    list(prep = list(prep_savgol(5), prep_snv()), max_ncomp = 4)
  )) {
    fit <- do.call(plsreg_chunked, c(list(1:12, read), setting))
    whole <- do.call(plsreg, c(list(data$x, data$y, cv = folds), setting))
    expect_same_model(fit, whole)
    expect_near(predict(fit, data$x), fitted(whole))
    expect_equal(anova(fit)$statistic, anova(whole)$statistic)
  }
  expect_equal(fit$route, "xtx")
  expect_match(printed(fit), "150 rows.*9 folds of whole chunks")
})

test_that("every kind of folds matches", {
  stacked <- function(cv) plsreg(data$x, data$y, cv = cv)
  expect_same_model(plsreg_chunked(1:12, read, cv = cv_venetian(7)), stacked(cv_venetian(7)))
  expect_same_model(plsreg_chunked(1:12, read, cv = 13), stacked(cv_venetian(13)))
  expect_same_model(plsreg_chunked(1:12, read, cv = cv_loo()), stacked(chunk))
  expect_same_model(plsreg_chunked(1:12, read, cv = cv_blocks(3)), stacked((chunk - 1) %/% 4))
  expect_same_model(plsreg_chunked(1:12, read, cv = rep(c("a", "b"), 6)), stacked(chunk %% 2))
  thirds <- split(1:150, rep(1:3, each = 50))
  by_rows <- function(rows) list(data$x[rows, ], data$y[rows, ])
  expect_same_model(plsreg_chunked(thirds, by_rows, cv = cv_forward(3)), stacked(cv_forward(3)))
  weights <- rep(0:4, 30)
  own <- function(rows) c(by_rows(rows), list(fold = rows %% 4, weights = weights[rows]))
  expect_same_model(
    plsreg_chunked(thirds, own),
    plsreg(data$x, data$y, cv = 1:150 %% 4, weights = weights)
  )
  expect_refusal(plsreg_chunked(1:12, read, cv = 1:3), "each of the 12 chunks")
  expect_refusal(plsreg_chunked(1:12, read, cv = cv_kfold(3, 2)), "cannot repeat")
  expect_refusal(plsreg_chunked(2, read, cv = cv_loo()), "at least 2 chunks")
})

test_that("large means, constant columns and exact collinearity do no harm", {
  x <- data$x + 1e6
  expect_same_model(
    plsreg_chunked(1:12, reader(x, data$y + 1e6), cv = cv_loo()),
    plsreg(x, data$y + 1e6, cv = chunk),
    1e-7
  )
  x <- data$x
  x[, 1:3] <- cbind(0.1, replace(rep(0.3, 150), 7, 2), x[, 4] - x[, 5])
  expect_same_model(
    plsreg_chunked(1:12, reader(x, data$y), cv = cv_venetian(3)),
    plsreg(x, data$y, cv = cv_venetian(3)),
    1e-8
  )
  wide <- simulate(12, 40)
  fit <- plsreg_chunked(
    split(1:12, 1:3),
    function(rows) list(wide$x[rows, ], wide$y[rows]),
    4,
    cv = 3
  )
  expect_same_model(fit, plsreg(wide$x, wide$y, 4, cv = cv_venetian(3)))
})

test_that("data frames keep their factor levels, and missing rows are dropped or refused", {
  frame <- data.frame(data$x[, 1:3], kind = factor(chunk %/% 5))
  frame$v2[c(41, 60)] <- NA
  y <- replace(data$y[, 1], 3, NA)
  by_frame <- function(k) list(x = frame[chunk == k, ], y = y[chunk == k])
  expect_message(
    fit <- plsreg_chunked(1:12, by_frame, 3, cv = cv_loo(), na_action = "omit"),
    "Dropped 3 rows"
  )
  expect_same_model(fit, suppressMessages(plsreg(frame, y, 3, cv = chunk, na_action = "omit")))
  expect_refusal(plsreg_chunked(1:12, by_frame), "(?s)chunk 3.*row 1, column \"v2\"", perl = TRUE)
})

test_that("summaries merge in any grouping, survive saving, and take later rows", {
  parts <- lapply(1:12, function(k) do.call(summarize_chunk, c(read(k), fold = k %% 3)))
  saved <- unserialize(serialize(merge_summaries(parts[1:8]), NULL))
  fit <- plsreg_summary(merge_summaries(
    plsreg_summary(saved)$summary,
    merge_summaries(parts[9:12])
  ))
  expect_same_model(fit, plsreg(data$x, data$y, cv = chunk %% 3))
  expect_match(printed(fit$summary), "150 rows in 3 folds: r1 and r2 on 7 predictors")
  single <- summarize_chunk(data$x, data$y, prep = prep_snv())
  expect_near(coef(plsreg_summary(single, 2)), coef(plsreg(data$x, data$y, 2, prep = prep_snv())))
  expect_refusal(plsreg_summary(single), "single fold")
  expect_refusal(merge_summaries(single, saved), "differ in `prep`")
  expect_refusal(merge_summaries(saved, summarize_chunk(data$x[, -1], data$y)), "6 columns")
  expect_refusal(merge_summaries(saved, 1), "must be a summary")
  expect_refusal(summarize_chunk(data$x, data$y, prep = prep_snv(), like = single), "not both")
})

test_that("any failure names its chunk, and what needs rows says so", {
  names <- sprintf("part%d.csv", 1:12)
  failing <- function(change) {
    function(name) if (name == "part7.csv") change(read(7)) else read(match(name, names))
  }
  changes <- list(
    function(rows) stop("disk {on} fire"),
    function(rows) NULL,
    function(rows) list(x = rows$x[, -1], y = rows$y),
    function(rows) list(x = cbind(rows$x, more = 1), y = rows$y),
    function(rows) list(x = rows$x, y = rows$y[-1, ]),
    function(rows) list(x = rows$x / 0, y = rows$y),
    function(rows) c(rows, list(weights = rep(1, 30)))
  )
  for (change in changes) {
    expect_refusal(plsreg_chunked(names, failing(change)), "chunk 7 \\(\"part7.csv\"\\)")
  }
  expect_refusal(plsreg_chunked(1:12, read, prep = prep_msc()), "learns from rows")
  expect_refusal(plsreg_chunked(list(), read), "`chunks` must be")
  expect_refusal(plsreg_chunked(1:3, "read"), "`read` must be")
  expect_refusal(plsreg_chunked(1:12, read, select = "one_se"), "needs the training rows")
  fit <- plsreg_chunked(1:12, read)
  for (method in c(
    fitted,
    x_scores,
    perm_test,
    coef_test,
    diagnose,
    nested_cv,
    assess,
    model.frame
  )) {
    expect_refusal(method(fit), "needs the training rows")
  }
  expect_refusal(choose_ncomp(fit, "one_se"), "needs the training rows")
  local_device()
  expect_named(plot(fit), c("validation", "q2", "coefficients"))
})

test_that("workers give the same model, and a killed one is named", {
  skip_on_cran()
  skip_if_not_installed("future.apply")
  alone <- plsreg_chunked(1:12, read)
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(suppressWarnings(future::plan(previous)))
  main <- Sys.getpid()
  on_worker <- function(k) {
    stopifnot(Sys.getpid() != main, getOption("briskpls.threads") == 1)
    read(k)
  }
  expect_same_model(plsreg_chunked(1:12, on_worker), alone)
  expect_refusal(
    plsreg_chunked(1:12, function(k) if (k == 9) stop("no such file") else read(k)),
    "chunk 9"
  )
  dying <- function(k) if (k == 6) tools::pskill(Sys.getpid(), tools::SIGKILL) else read(k)
  expect_refusal(suppressWarnings(plsreg_chunked(1:12, dying)), "worker failed on chunk 6,")
})

test_that("threads that each sum their own rows agree with one thread", {
  long <- simulate(3000, 9, 2)
  folds <- rep_len(1:3, 3000)
  summary <- with_tuning(
    summarize_chunk(long$x, long$y, folds),
    thread_work = 1,
    tuned_blas = FALSE
  )
  rows <- cbind(long$x, long$y)[folds == 2, ]
  expect_near(summary$folds[["2"]]$squares, cov(rows) * 999)
  expect_near(summary$folds[["2"]]$means, colMeans(rows))
})

test_that("summaries merge if their steps differ only by rounding, and not otherwise", {
  data <- simulate(40, 12)
  half <- function(rows, prep) summarize_chunk(data$x[rows, ], data$y[rows], prep = prep)
  steps <- list(prep_detrend(), prep_savgol(5))
  first <- half(1:20, steps)
  second <- elsewhere <- half(21:40, steps)
  elsewhere$prep$steps[[1]]$basis <- elsewhere$prep$steps[[1]]$basis * (1 + 1e-15)
  expect_identical(merge_summaries(first, elsewhere), merge_summaries(first, second))
  for (other in list(list(prep_detrend(1), prep_savgol(5)), list(prep_detrend(), prep_savgol(7)))) {
    expect_refusal(merge_summaries(first, half(21:40, other)), "differ in `prep`")
  }
})
