# Sets take turns to add, with its group, the free row furthest from their own rows.
reference_sets <- function(distance, sizes, groups = seq_len(nrow(distance))) {
  sets <- vector("list", length(sizes))
  repeat {
    for (s in seq_along(sizes)) {
      free <- setdiff(seq_along(groups), unlist(sets))
      picks <- if (is.null(sets[[s]])) {
        free[arrayInd(which.max(distance[free, free]), rep(length(free), 2))]
      } else {
        free[which.max(apply(distance[free, sets[[s]], drop = FALSE], 1, min))]
      }
      sets[[s]] <- unique(c(
        sets[[s]],
        unlist(lapply(picks, function(row) c(row, which(groups == groups[row]))))
      ))
      if (length(sets[[s]]) >= sizes[s]) {
        return(sets)
      }
    }
  }
}
distances <- function(x) unname(as.matrix(dist(x)))

test_that("Kennard-Stone picks what the plain algorithm picks", {
  for (shape in list(c(5, 1, 3), c(40, 300, 40), c(600, 2, 120), c(530, 30, 300))) {
    x <- noise(shape[1], shape[2], shape[3]) + 1e4
    expected <- reference_sets(distances(x), shape[3])[[1]]
    expect_equal(
      split_rows(x, shape[3]),
      list(train = expected, test = setdiff(seq_len(shape[1]), expected))
    )
    expect_equal(
      with_tuning(split_rows(x, shape[3])$train, thread_work = 1, kernels = "portable"),
      expected
    )
  }
})

test_that("ties go to the first row, and duplicates are picked last", {
  grid <- as.matrix(expand.grid(1:18, 1:17))[c(1:306, 1:20), ]
  expect_equal(split_rows(grid, 320)$train, reference_sets(distances(grid), 320)[[1]])
  expect_setequal(split_rows(matrix(1, 5, 2), 5)$train, 1:5)
})

test_that("SPXY and duplex follow their definitions", {
  data <- simulate(300, 6, 2)
  joint <- distances(data$x) / max(dist(data$x)) + distances(data$y) / max(dist(data$y))
  expect_equal(split_rows(data$x, 90, "spxy", data$y)$train, reference_sets(joint, 90)[[1]])
  sets <- reference_sets(distances(data$x), c(240, 60))
  rows <- split_rows(data$x, 240, "duplex")
  expect_equal(rows$test, sort(sets[[2]]))
  expect_equal(rows$train[seq_along(sets[[1]])], sets[[1]])
  expect_equal(
    split_rows(data$x, 50, "duplex")$train,
    reference_sets(distances(data$x), c(50, 250))[[1]]
  )
})

test_that("groups stay whole until the size is reached", {
  withr::local_seed(3)
  data <- simulate(300, 4)
  groups <- sample(70, 300, TRUE)
  for (method in c("kennard_stone", "spxy", "duplex", "random")) {
    for (size in c(1, 100, 201, 299)) {
      rows <- split_rows(data$x, size, method, data$y, groups)
      expect_equal(sort(unlist(rows, use.names = FALSE)), 1:300)
      expect_length(intersect(groups[rows$train], groups[rows$test]), 0)
      expect_true(length(rows$train) >= size && length(rows$train) < size + max(table(groups)))
    }
  }
  expect_setequal(
    split_rows(data$x, 100, groups = groups)$train,
    reference_sets(distances(data$x), 100, groups)[[1]]
  )
})

test_that("50,000 rows need no matrix of all distances", {
  x <- noise(50000, 3)
  train <- split_rows(x, 200)$train
  nearest <- function(row) min(colSums((t(x[train[-200], ]) - x[row, ])^2))
  expect_gte(nearest(train[200]), max(vapply(1:2000, nearest, 0)))
})

test_that("bad requests are refused", {
  x <- noise(6, 2)
  expect_refusal(split_rows(x, 0.8), "`size` must be a whole number from 1 to 6")
  expect_refusal(split_rows(x, 3, "spxy"), "needs `y`")
  expect_refusal(split_rows(x, 3, "spxy", 1:4), "`y` must have one value")
  expect_refusal(split_rows(replace(x, 8, NA), 3), "row 2, column 2")
  expect_refusal(split_rows(x, 3, groups = c(1:5, NA)), "missing in row 6")
})
