#' Split rows into a training and a test set
#'
#' Distances are Euclidean, on `x` as given: preprocess or scale it first if
#' that is what should count. Memory grows only in proportion to the rows.
#'
#' * `"kennard_stone"` starts from the two rows furthest apart, and then adds
#'   the row furthest from all that it has. Of tied rows it takes the first.
#'   The test set is left inside the training set's range, so its error is
#'   a little optimistic.
#' * `"spxy"` does the same with the sum of the distances in `x` and in `y`,
#'   each over its largest value.
#' * `"duplex"` grows both sets like that in turn, so that both span the data.
#'   Once one is full, the other takes the rest.
#' * `"random"` follows [set.seed()].
#'
#' @param x A numeric matrix or data frame, with no missing cell.
#' @param size Whole number: the rows to train on, at least 1 and at most all.
#'   With `groups`, whole groups are added until it is reached.
#' @param method String: `"kennard_stone"`, `"spxy"`, `"duplex"` or `"random"`.
#' @param y For `"spxy"` only: a numeric vector, matrix or data frame.
#' @param groups `NULL`, or a vector that marks rows that must stay together.
#' @param ... Must be empty.
#' @return A list of row numbers: `train`, in the order picked, and `test`.
#' @references
#' Kennard, R. W. and Stone, L. A. (1969). *Technometrics* 11, 137-148.
#' Snee, R. D. (1977). *Technometrics* 19, 415-428.
#' Galvão, R. K. H. and others (2005). *Talanta* 67, 736-740.
#' @examples
#' rows <- split_rows(tecator$spectra, 160)
#' fit <- plsreg(fat ~ spectra, tecator[rows$train, ])
#' assess(fit, tecator[rows$test, ])
#' @export
split_rows <- function(x, size, method = "kennard_stone", y = NULL, groups = NULL, ...) {
  check_dots(...)
  check_choice(method, "method", c("kennard_stone", "spxy", "duplex", "random"))
  predictors <- as_predictors(x)
  n <- predictors$rows
  size <- check_count(if (!missing(size)) size, "size", 1, n)
  if (!is.null(groups)) {
    check_by_row(groups, "groups", n)
    check_complete(groups, "groups", NULL)
  }
  groups <- if (is.null(groups)) seq_len(n) else label_codes(groups)
  if (method == "spxy" && is.null(y)) {
    stop_input("`method = \"spxy\"` needs `y`.")
  }
  train <- if (method == "random") {
    draw_groups(groups, size)
  } else {
    x <- check_measurable(encode_training(predictors, NULL)$x, "x", n)
    y <- if (method == "spxy") check_measurable(as_response(y), "y", n)
    spread_groups(narrowed(x), y, groups, size, method == "duplex")
  }
  list(train = train, test = seq_len(n)[-train])
}

check_measurable <- function(values, name, n) {
  check_by_row(values, name, n)
  if (!all_finite(values)) {
    check_not_infinite(values, name)
    stop_input(
      "`",
      name,
      "` has a missing cell in ",
      cell_label(is.na(values), colnames(values)),
      ".",
      hint = "Drop such rows, or fill them with `prep_apply(prep_impute(), x)`."
    )
  }
  values
}

# Wide rows keep their distances in as many columns as there are rows.
narrowed <- function(x) {
  if (ncol(x) <= 2L * nrow(x)) {
    return(x)
  }
  spec <- list(
    kernel = kernel_linear(),
    gamma = 1,
    method = "auto",
    center = TRUE,
    scale = "none",
    scale_y = "none"
  )
  cbind(0, t(square_root(learn_kernel(x, rep(1, nrow(x)), spec)$matrix)))
}

draw_groups <- function(groups, size) {
  turn <- sample.int(max(groups))[groups]
  rows <- order(turn)
  rows[turn[rows] <= turn[rows[size]]]
}

spread_groups <- function(x, y, groups, size, is_duplex) {
  n <- length(groups)
  sorted <- order(groups)
  following <- c(sorted[-1L], 0L)
  following[!duplicated(groups[sorted], fromLast = TRUE)] <- sorted[!duplicated(groups[sorted])]
  ring <- replace(sorted, sorted, following) - 1L
  sizes <- c(size, if (is_duplex) n - size else 0L)
  sets <- .Call(ffi_pick_rows, x, y, ring, sizes, new_progress("Splitting"))
  train <- sets[[1L]]
  if (length(train) >= size) {
    return(train)
  }
  # Duplex's test set is full. If its last group took it too far, that group trains too.
  test <- sets[[2L]]
  train <- c(train, setdiff(seq_len(n), c(train, test)))
  if (length(train) < size) c(train, test[groups[test] == groups[test[length(test)]]]) else train
}
