# The rows of `workloads`, for briskpls and each peer. Every contender returns a function that
# gives its answer: out-of-fold predictions where the row is validated, else fitted values.

pls_contender <- function(row, data, folds, method) {
  frame <- data.frame(y = I(data$y), x = I(data$x))
  segments <- if (!is.null(folds)) split(seq_along(folds), folds)
  function() {
    fit <- pls::plsr(
      y ~ x,
      row$ncomp,
      data = frame,
      method = method,
      scale = row$scale,
      validation = if (is.null(folds)) "none" else "CV",
      segments = segments
    )
    function() (if (is.null(folds)) fitted(fit) else fit$validation$pred)[, , row$ncomp]
  }
}

fit_case <- function(row) {
  function() {
    data <- simulate_spectra(row$n, row$p, row$q)
    folds <- fold_labels(row)
    methods <- c(
      "kernelpls",
      if (row$q == 1 && row$n * row$p < 3e6) "simpls",
      if (row$p > 10 * row$n) "widekernelpls"
    )
    peers <- lapply(
      setNames(methods, paste0("pls:", methods)),
      pls_contender,
      row = row,
      data = data,
      folds = folds
    )
    list(
      ours = function() {
        fit <- plsreg(data$x, data$y, row$ncomp, cv = folds, scale = row$scale, scale_y = FALSE)
        function() fitted(fit, type = if (is.null(folds)) "fit" else "cv")
      },
      peers = peers,
      baseline = "pls",
      target = row$target,
      slow_blas_target = 8,
      x_mb = row$n * row$p * 8e-6
    )
  }
}

cases[workloads$name] <- lapply(split(workloads, seq_len(nrow(workloads))), fit_case)
