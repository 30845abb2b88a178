# Finds replicate scans that were given no `groups`, since splitting them across folds
# makes any model look good.

# A tie that holds more of the rows than this is a level of a design, not one sample.
largest_tie_share <- 1 / 8

# Numbers the distinct rows of y; `sorted` orders the rows by y.
response_ties <- function(y) {
  sorted <- do.call(order, c(lapply(seq_len(ncol(y)), function(k) y[, k]), method = "radix"))
  n <- nrow(y)
  changes <- rowSums(y[sorted[-1L], , drop = FALSE] != y[sorted[-n], , drop = FALSE]) > 0
  list(tie = replace(sorted, sorted, cumsum(c(TRUE, changes))), sorted = sorted)
}

# At most about `most` rows, in a few runs of neighbouring y, so that the rivals of a row's
# ties are the rows most like it.
sample_runs <- function(sorted, most = 320L, runs = 4L) {
  if (length(sorted) <= most) {
    return(sorted)
  }
  starts <- round((seq_len(runs) - 0.5) / runs * length(sorted) - most / runs / 2)
  sorted[outer(seq_len(most / runs), starts, `+`)]
}

squared_distances <- function(x, scale) {
  x <- x - rep(colMeans(x, na.rm = TRUE), each = nrow(x))
  x[is.na(x)] <- 0
  size <- colMeans(abs(x))
  size <- if (scale == "none") rep(max(size), ncol(x)) else size
  x <- x * rep(ifelse(size > 0, 1 / size, 0), each = nrow(x))
  products <- .Call(ffi_affine, x, NULL, t(x), NULL, runtime())
  pmax(diag(products) - 2 * products + rep(diag(products), each = nrow(x)), 0)
}

row_minima <- function(values) values[cbind(seq_len(nrow(values)), max.col(-values, "first"))]

# Whether rows lie far closer to a row of the same y than to any other, far more often than chance.
ties_are_replicates <- function(x, tie, scale) {
  same <- outer(tie, tie, `==`)
  partners <- rowSums(same) - 1
  tied <- partners > 0 & partners < largest_tie_share * length(tie)
  if (sum(tied) < 4L) {
    return(FALSE)
  }
  distance <- squared_distances(x, scale)
  diag(distance) <- .Machine$double.xmax
  nearest <- function(ignored) row_minima(replace(distance, ignored, .Machine$double.xmax))[tied]
  hits <- sum(4 * nearest(!same) < nearest(same))
  chance <- mean(partners[tied]) / (length(tie) - 1)
  # Hits come in mutual pairs, so they count half.
  surprise <- stats::pbinom(hits %/% 2L - 1L, sum(tied) %/% 2L, chance, lower.tail = FALSE)
  hits >= sum(tied) / 5 && hits >= 4 * chance * sum(tied) && surprise < 1e-3
}

# Group numbers, or NULL if the rows do not look like replicates.
find_replicates <- function(x, y, scale) {
  if (!anyDuplicated(y[, 1L])) {
    return(NULL)
  }
  ties <- response_ties(y)
  tie <- ties$tie
  is_sample <- tabulate(tie)[tie] <= largest_tie_share * length(tie) + 1
  rows <- sample_runs(ties$sorted[is_sample[ties$sorted]])
  columns <- unique(round(seq(1, ncol(x), length.out = min(ncol(x), 200L))))
  if (
    max(tie) < 6L || !ties_are_replicates(unclass(x[rows, columns, drop = FALSE]), tie[rows], scale)
  ) {
    return(NULL)
  }
  label_codes(ifelse(is_sample, tie, -seq_along(tie)))
}
