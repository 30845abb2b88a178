# From a table's columns to x: kinds of columns, rows left out, and units.

plain_table <- function(n) setNames(simulate(n, 3)$frame, c("v1", "v2", "v3", "y"))

mixed_table <- function(n, plain) {
  table <- data.frame(noise(n, plain, sample(100, 1)), y = rnorm(n), whole = sample(9L, n, TRUE))
  table$site <- factor(rep_len(c("a", "b", "c"), n), c("a", "unused", "b", "c"))
  table$grade <- ordered(rep_len(c(1, 1, 2, 3), n))
  table$block <- matrix(rnorm(3 * n), n, dimnames = list(NULL, c("p", "q", "r")))
  table$counts <- I(matrix(sample(9L, 2 * n, TRUE), n))
  table$labelled <- structure(rnorm(n), class = "labelled")
  table$day <- as.Date("2020-01-01") + sample(50, n)
  table[sample(length(table))]
}

test_that("random formulas and subsets are coded as model.matrix() codes them", {
  withr::local_seed(1)
  in_order <- function(x) sub("X4:X3", "X3:X4", colnames(x))
  for (case in 1:60) {
    table <- mixed_table(24, 4)
    pool <- c(".", ".", setdiff(names(table), "y"), "exp(X1)", "I(X2^2)", "exp(block)", "X3:X4")
    terms <- sample(pool, sample(2:6, 1), replace = TRUE)
    signs <- c("", sample(c("+", "+", "-"), length(terms) - 1, replace = TRUE))
    formula <- as.formula(paste("y ~", paste(signs, terms, collapse = " "), "+ whole + X1"))
    rows <- if (case %% 2 == 0) sample(24, 20)
    expected <- model.matrix(formula, droplevels(table[rows %||% 1:24, ]))[, -1]
    fit <- plsreg(formula, table, ncomp = 1, subset = rows)
    expect_identical(in_order(fit$data$x), in_order(expected), label = deparse1(formula))
    expect_near(fit$data$x, expected, 0)
    expect_near(predict(fit, rev(table))[rows %||% 1:24], fitted(fit))
  }
})

test_that("rows are taken from more columns than are copied at once, by any number of threads", {
  withr::local_seed(2)
  x <- noise(7, 20000)
  x[, 9000] <- 1:7
  table <- as.data.frame(x)
  table[[9000]] <- 1:7
  y <- rnorm(7)
  for (work in c(1, 1e12)) {
    for (rows in list(1:7, c(6L, 2L, 3L))) {
      for (given in list(x, table)) {
        fit <- with_tuning(plsreg(given, y, 1, subset = rows), thread_work = work)
        expect_identical(unname(fit$data$x), x[rows, ])
      }
    }
  }
})

test_that("rows of a matrix are taken as by `[`", {
  x <- matrix(1:12 / 2, 4, dimnames = list(sample = letters[1:4], NULL))
  for (value in list(x, I(x), unname(x), t(x), x[, 0])) {
    for (rows in list(integer(), 2L, c(3L, 1L, 1L))) {
      expect_identical(take_rows(value, rows), value[rows, , drop = FALSE])
    }
  }
  expect_error(take_rows(x, 5L), "out of range")
})

test_that("a variable of the wrong shape is refused, with or without a subset", {
  table <- as.list(plain_table(10))
  wrong <- list(
    "has 9 rows, not 10" = 1:9,
    "has 5 rows, not 10" = matrix(1:10 / 2, 5),
    "which is <array>" = array(1:40, c(10, 2, 2))
  )
  for (cause in names(wrong)) {
    table$v2 <- wrong[[cause]]
    expect_refusal(plsreg(y ~ ., table, ncomp = 1), cause)
    expect_refusal(plsreg(y ~ ., table, ncomp = 1, subset = -1), cause)
  }
})

test_that("a duration in another unit gives the same answers", {
  table <- plain_table(30)
  table$`hold time` <- as.difftime(100 + 20 * table$y + 1:30, units = "mins")
  table$y <- as.difftime(table$y, units = "secs")
  later <- table
  units(later$`hold time`) <- "hours"
  units(later$y) <- "mins"
  fits <- list(
    plsreg(table[-4], table$y, 2),
    plsreg(y ~ ., table, ncomp = 2),
    plsreg(y ~ v1 + v2:`hold time`, table, ncomp = 2),
    slim(pcreg(y ~ ., table, ncomp = 2))
  )
  for (fit in fits) {
    expect_near(predict(fit, later), predict(fit, table))
    expect_near(predict(fit, data.frame(later)), predict(fit, table))
    expect_near(assess(fit, later)$rmse, assess(fit, table)$rmse)
    expect_near(assess(fit, later, later$y)$rmse, assess(fit, table)$rmse)
  }
  expect_near(predict(fits[[2]], data.frame(lapply(table, as.numeric))), fitted(fits[[2]]))

  first <- summarize_chunk(table[-4], table$y)
  expect_near(
    summarize_chunk(later[-4], later$y, like = first)$folds,
    summarize_chunk(table[-4], table$y, like = first)$folds
  )
  expect_refusal(
    merge_summaries(first, summarize_chunk(later[-4], later$y)),
    "\"hold time\" and \"y\" in different units"
  )
})

test_that("a difference of times in a formula keeps its unit on new rows", {
  table <- plain_table(30)
  table$start <- as.POSIXct("2020-01-01", tz = "UTC") + 1:30
  table$end <- table$start + 600 * (1:30)
  fit <- plsreg(y ~ v1 + I(end - start), table, ncomp = 2)
  expect_near(predict(fit, table[20:30, ]), fitted(fit)[20:30])
})

test_that("a change of unit that is not converted is refused", {
  table <- plain_table(30)
  quantity <- function(unit) {
    structure(table$v1, units = list(numerator = unit, denominator = "s"), class = "units")
  }
  table$day <- as.Date("2020-01-01") + 1:30
  table$speed <- quantity("m")
  fit <- plsreg(y ~ ., table, ncomp = 2)
  expect_near(predict(fit, table), fitted(fit))
  expect_refusal(
    predict(fit, transform(table, day = as.POSIXct(day))),
    "\"day\" is in <POSIXct>, but was in <Date>"
  )
  table$speed <- quantity("km")
  expect_refusal(predict(fit, table), "is in [km s-1], but was in [m s-1]", fixed = TRUE)
})

test_that("a variable removed beside a computed term is not asked of new rows", {
  table <- plain_table(30)
  expected <- fitted(plsreg(y ~ . + exp(v1), table, ncomp = 2))
  table$id <- as.character(1:30 / 4)
  fit <- plsreg(y ~ . - id + exp(v1), table, ncomp = 2)
  expect_near(predict(fit, table[1:3]), expected)
  expect_near(predict(fit, transform(table, id = "new")), expected)
})
