#' Kernel PLS, for curved relations
#'
#' Rosipal and Trejo's kernel PLS: PLS in the space of a kernel between the
#' centred and scaled rows. In each fold the scales, the median distance and the
#' kernel's centre come from the training rows alone.
#'
#' The model has scores, but no coefficients, loadings or weights for the
#' predictors. It keeps its training rows in order to predict. The kernel takes
#' \eqn{8 n^2} bytes, and one beyond `options(briskpls.memory_gb)` is refused.
#'
#' @inheritParams pcreg
#' @param kernel A kernel from [kernel_rbf()], [kernel_poly()] or
#'   [kernel_linear()].
#' @return A model, as from [plsreg()]. `fit$kernel$sigma` is the RBF width kept,
#'   and `fit$kernel$tuning` holds the error of each width tried.
#' @references Rosipal, R. and Trejo, L. J. (2001). Kernel partial least squares
#'   regression in reproducing kernel Hilbert space. *Journal of Machine Learning
#'   Research* 2, 97-123.
#' @examples
#' fit <- plsreg_kernel(fat ~ spectra, tecator[1:172, ], prep = prep_snv())
#' fit
#' assess(fit, tecator[173:215, ])
#' @export
plsreg_kernel <- function(x, ...) UseMethod("plsreg_kernel")

#' @rdname plsreg_kernel
#' @export
plsreg_kernel.default <- function(
  x,
  y,
  kernel = kernel_rbf(),
  ncomp = NULL,
  ...,
  max_ncomp = NULL,
  select = "min",
  q2_limit = 0.0975,
  cv = NULL,
  groups = NULL,
  subset = NULL,
  prep = NULL,
  center = TRUE,
  scale = TRUE,
  scale_y = scale,
  weights = NULL,
  na_action = "fail"
) {
  check_dots(...)
  if (!inherits(kernel, "briskpls_kernel_function")) {
    stop_input("`kernel` must be a kernel such as `kernel_rbf()`, not ", described(kernel), ".")
  }
  if (!is.null(ncomp) && is.null(cv) && isTRUE(kernel$is_default)) {
    kernel <- kernel_rbf(widths = 1)
  }
  spec <- new_spec("kernel", "auto", environment(), kernel = kernel)
  fit_model(x, as_response(y), spec, environment(), match.call(), adapt = check_kernel_size)
}

#' @rdname plsreg_kernel
#' @export
plsreg_kernel.formula <- function(
  formula,
  data = NULL,
  ...,
  groups = NULL,
  subset = NULL,
  weights = NULL
) {
  fit_formula(
    plsreg_kernel.default,
    formula,
    data,
    row_arguments(groups, subset, weights),
    match.call(),
    ...
  )
}

check_kernel_size <- function(data) {
  n <- nrow(data$y)
  check_memory(
    n^2,
    paste("The kernel of", counted(n, "row")),
    "Pick fewer rows with `split_rows()`."
  )
  data
}

kernel_candidates <- function(spec) spec$kernel$gammas %||% NA_real_

# The kernel between all rows, as the rows of positive weight define it.
learn_kernel <- function(x, weights, spec) {
  scales <- column_scales(x, weights, spec)
  kernel <- c(spec$kernel[c("degree", "offset", "relative")], scales[c("center", "factor")])
  kernel$gamma <- if (is.na(spec$gamma)) {
    1 / max(1, sum((scales$sd * scales$factor)^2))
  } else {
    spec$gamma
  }
  learnt <- .Call(ffi_training_kernel, x, weights, kernel)
  if (
    !is.finite(sum(learnt$squares)) ||
      (kernel$degree > 0L && !is.finite(sum(diag(learnt$matrix)^2)))
  ) {
    stop_input("The kernel's values overflow.", hint = "Scale x, or lower the degree.")
  }
  kernel[c("gamma", "squares")] <- learnt[c("gamma", "squares")]
  list(matrix = learnt$matrix, kernel = kernel)
}

run_kernel_split <- function(x, data, spec, split, ncomp, want, progress) {
  weights <- split_weights(data, split)
  learnt <- learn_kernel(x, weights, spec)
  run <- run_engine(learnt$matrix, data, spec, split, ncomp, want, progress)
  if (want == "components") {
    run$components$x_center <- summarize_columns(learnt$matrix, weights, "mean") * spec$center
    kernel <- learnt$kernel
    kernel$support <- unname((t(unclass(x)) - kernel$center) * kernel$factor)
    kernel$sigma <- if (kernel$degree == 0L) sqrt(0.5 / kernel$gamma)
    run$kernel <- kernel
  }
  run
}

# Keeps the candidate with the least error at its own count.
fit_kernel <- function(data, spec, plan, progress) {
  gammas <- kernel_candidates(spec)
  tuning <- NULL
  for (k in seq_along(gammas)) {
    spec$gamma <- gammas[k]
    result <- fit_components(data, spec, plan, progress_step(progress, k, length(gammas)))
    # The next width will need about as many components, so it skips the shorter ranges.
    data$first_range <- length(result$components$sizes)
    if (length(gammas) > 1L) {
      press <- sum(
        result$validation$errors$by_response[result$ncomp + 1L, , ] * result$validation$pooling
      )
      tuning <- rbind(
        tuning,
        data.frame(sigma = result$run$kernel$sigma, ncomp = result$ncomp, press = press)
      )
    }
    if (k == 1L || which.min(tuning$press) == k) {
      best <- result
    }
  }
  best$run$kernel$tuning <- tuning
  best
}

# (kernel rows - center) slopes + intercepts, a block of rows at a time.
kernel_affine <- function(kernel, x, center, slopes, intercepts) {
  blocks <- index_chunks(nrow(x), max(32, 5e5 %/% max(dim(kernel$support))))
  values <- lapply(blocks, function(rows) {
    standard <- t((t(x[rows, , drop = FALSE]) - kernel$center) * kernel$factor)
    values <- affine(.Call(ffi_new_kernel, standard, kernel), center, slopes, intercepts)
    values + 0 * rowSums(standard)
  })
  do.call(rbind, c(list(matrix(0, 0L, ncol(slopes))), values))
}

# Rows whose inner products are the centred kernel, and the model's components in their terms.
kernel_features <- function(x, data, spec, components) {
  weights <- row_weights(data)
  kernel <- learn_kernel(x, weights, spec)$matrix
  means <- components$x_center
  x <- t(square_root(kernel - outer(means, means, `+`) + stats::weighted.mean(means, weights)))
  components$x_center <- numeric(ncol(x))
  components$x_factor <- rep(1, ncol(x))
  components$x_loadings <- crossprod(x, components$scores * weights)
  list(x = x, components = components)
}

describe_kernel <- function(fit) {
  kernel <- fit$kernel
  paste0(
    "Kernel: ",
    if (is.null(kernel$sigma)) {
      fit$spec$kernel$label
    } else {
      paste("RBF with sigma", format(signif(kernel$sigma, 4)))
    },
    if (!is.null(kernel$tuning)) paste(", the best of", nrow(kernel$tuning), "widths")
  )
}
