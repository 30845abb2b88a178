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

# Centred columns of like size, at most 200 of them, with missing cells at the centre.
comparable_rows <- function(x, rows, scale) {
  x <- unclass(x[
    rows,
    unique(round(seq(1, ncol(x), length.out = min(ncol(x), 200L)))),
    drop = FALSE
  ])
  x <- x - rep(colMeans(x, na.rm = TRUE), each = nrow(x))
  x[is.na(x)] <- 0
  size <- colMeans(abs(x))
  size <- if (scale == "none") rep(max(size), ncol(x)) else size
  x * rep(ifelse(size > 0, 1 / size, 0), each = nrow(x))
}

# From the given rows to every row; to itself a row is as far as can be.
squared_distances <- function(x, rows = seq_len(nrow(x))) {
  squares <- rowSums(x^2)
  distances <- pmax(affine(x[rows, , drop = FALSE], NULL, -2 * t(x), squares) + squares[rows], 0)
  replace(distances, cbind(seq_along(rows), rows), .Machine$double.xmax)
}

# Whether rows lie far closer to a row of the same y than to any other, far more often than chance.
ties_are_replicates <- function(x, tie) {
  same <- outer(tie, tie, `==`)
  partners <- rowSums(same) - 1
  tied <- partners > 0 & partners < largest_tie_share * length(tie)
  if (sum(tied) < 4L) {
    return(FALSE)
  }
  distance <- squared_distances(x)
  nearest <- function(ignored) -row_maxima(-replace(distance, ignored, .Machine$double.xmax))[tied]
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
  if (max(tie) < 6L || !ties_are_replicates(comparable_rows(x, rows, scale), tie[rows])) {
    return(NULL)
  }
  label_codes(ifelse(is_sample, tie, -seq_along(tie)))
}

# For each of `rows`, the first row of its cluster: the most of its nearest rows, up to eight,
# that share its class and lie three times closer than the next. A lone row stands for itself.
tight_clusters <- function(x, codes, rows) {
  distances <- squared_distances(x, rows)
  most <- pmin(8L, tabulate(codes)[codes[rows]] %/% 2L - 1L)
  first <- cluster <- rows
  is_pure <- TRUE
  for (k in 0:max(most)) {
    nearest <- cbind(seq_along(rows), max.col(-distances, "first"))
    if (k > 0L) {
      ends_here <- is_pure & k <= most & distances[nearest] > 9 * reach + 1e-9
      cluster[ends_here] <- -first[ends_here]
    }
    reach <- distances[nearest]
    first <- pmin(first, nearest[, 2L])
    is_pure <- is_pure & codes[nearest[, 2L]] == codes[rows]
    distances[nearest] <- .Machine$double.xmax
  }
  list(first = abs(cluster), is_tight = cluster < 0L)
}

# Classes tie too many rows to point to replicates, so x alone must.
find_class_replicates <- function(x, y, scale) {
  n <- nrow(x)
  if (n > 5000L || ncol(x) < 5L) {
    return(NULL)
  }
  x <- comparable_rows(x, seq_len(n), scale)
  codes <- class_codes(y)
  if (mean(tight_clusters(x, codes, unique(round(seq(1, n, length.out = 24L))))$is_tight) < 0.4) {
    return(NULL)
  }
  first <- unlist(lapply(index_chunks(n, 500L), function(rows) {
    tight_clusters(x, codes, rows)$first
  }))
  groups <- label_codes(first[first])
  if (mean(tabulate(groups)[groups] > 1L) > 0.5) groups
}
