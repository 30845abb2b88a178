# Small matrix operations that several parts share.

affine <- function(x, center, slopes, intercepts = NULL) {
  .Call(ffi_affine, x, center, slopes, intercepts)
}

orthonormalize <- function(x) .Call(ffi_orthonormalize, x)

first_columns <- function(values, count) {
  if (ncol(values) == count) values else values[, seq_len(count), drop = FALSE]
}

# `rows` are row numbers, or NULL for all.
take_rows <- function(value, rows) {
  if (is.null(rows) || is.null(value)) {
    value
  } else if (is.double(value) && is.matrix(value) && all(oldClass(value) == "AsIs")) {
    taken <- .Call(ffi_bind_columns, list(value), 1L, nrow(value), rows, NULL, ncol(value))
    labels <- dimnames(value)
    if (!is.null(labels)) {
      labels[1L] <- list(labels[[1L]][rows])
    }
    dimnames(taken) <- labels
    oldClass(taken) <- oldClass(value)
    taken
  } else if (length(dim(value)) == 2L) {
    value[rows, , drop = FALSE]
  } else {
    value[rows]
  }
}

row_maxima <- function(values) values[cbind(seq_len(nrow(values)), max.col(values, "first"))]

row_squares <- function(x) .Call(ffi_measure_rows, x, NULL, NULL, NULL, "length")^2

weighted_quantile <- function(values, weights, share) {
  .Call(ffi_weighted_quantile, values, weights, share)
}

summarize_columns <- function(x, weights, lesson, offset = 0) {
  .Call(ffi_summarize_columns, x, offset, weights, lesson)
}

# A matrix whose cross-product is `squares`, with a row for each dimension above rounding.
square_root <- function(squares) {
  sizes <- sqrt(pmax(0, diag(squares)))
  inverse <- ifelse(sizes > 0, 1 / sizes, 0)
  root <- suppressWarnings(chol(squares * outer(inverse, inverse), pivot = TRUE, tol = 1e-15))
  rank <- attr(root, "rank")
  root[seq_len(rank), order(attr(root, "pivot")), drop = FALSE] * rep(sizes, each = rank)
}

# A data frame of columns that need no conversion; data.frame() takes thirty times as long.
new_table <- function(...) as_table(list(...))

as_table <- function(columns) {
  rows <- max(lengths(columns))
  columns <- lapply(columns, rep_len, rows)
  attributes(columns) <- list(
    names = names(columns),
    class = "data.frame",
    row.names = .set_row_names(rows)
  )
  columns
}

# A named list of a matrix's columns, without its row names.
matrix_columns <- function(x) {
  names <- colnames(x)
  dimnames(x) <- NULL
  stats::setNames(lapply(seq_along(names), function(k) x[, k]), names)
}

index_chunks <- function(count, size) split(seq_len(count), (seq_len(count) - 1L) %/% size)
