# The rows of `workloads`. A contender is the call to time; it returns a function that gives its
# answer: out-of-fold predictions where the row is validated, else fitted values.

pls_contender <- function(method, row, data, folds) {
  frame <- data.frame(y = I(data$y), x = I(data$x))
  segments <- if (!is.null(folds)) split(seq_along(folds), folds)
  validation <- if (is.null(folds)) "none" else "CV"
  function() {
    fit <- pls::plsr(
      y ~ x,
      row$ncomp,
      data = frame,
      method = method,
      scale = row$scale,
      validation = validation,
      segments = segments
    )
    function() (if (is.null(folds)) fitted(fit) else fit$validation$pred)[, , row$ncomp]
  }
}

# fastPLS has its own validation, which keeps each group of `constrain` in one fold.
fast_pls_contender <- function(row, data, folds) {
  scaling <- if (row$scale) "autoscaling" else "centering"
  function() {
    if (is.null(folds)) {
      fit <- fastPLS::pls(
        data$x,
        data$y,
        ncomp = row$ncomp,
        scaling = scaling,
        return_variance = FALSE
      )
      return(function() predict(fit, data$x)$Ypred)
    }
    fit <- fastPLS::pls.single.cv(
      data$x,
      data$y,
      seq_len(row$ncomp),
      folds,
      scaling,
      kfold = max(folds)
    )
    function() fit$Ypred[, , row$ncomp]
  }
}

# bigPLSR relies on this, which base R has only from 4.4.
`%||%` <- rlang::`%||%`

# The other peers' fits, each giving a function that predicts. They are validated by a plain loop,
# which predicts at one count only and so spares them some work.
other_fitters <- list(
  bigPLSR = function(x, y, ncomp) {
    fit <- bigPLSR::pls_fit(x, y, ncomp, backend = "arma", algorithm = "simpls")
    function(new) new %*% fit$coefficients + rep(fit$intercept, each = nrow(new))
  },
  rchemo = function(x, y, ncomp) {
    fit <- rchemo::plskern(x, y, nlv = ncomp)
    function(new) predict(fit, new)$pred
  },
  mdatools = function(x, y, ncomp) {
    centred <- scale(x, scale = FALSE)
    fit <- mdatools:::pls.simpls(centred, scale(y, scale = FALSE), ncomp)
    slopes <- fit$weights %*% t(fit$yloadings)
    function(new) {
      scale(new, attr(centred, "scaled:center"), FALSE) %*%
        slopes +
        rep(colMeans(y), each = nrow(new))
    }
  }
)

looped_contender <- function(fitter, row, data, folds) {
  fit_rows <- function(x, y) {
    if (!row$scale) {
      return(fitter(x, y, row$ncomp))
    }
    sds <- sqrt(colSums(scale(x, scale = FALSE)^2))
    model <- fitter(scale(x, FALSE, sds), y, row$ncomp)
    function(new) model(scale(new, FALSE, sds))
  }
  function() {
    whole <- fit_rows(data$x, data$y)
    predictions <- data$y
    for (test in split(seq_along(folds), as.integer(folds))) {
      model <- fit_rows(data$x[-test, ], data$y[-test, , drop = FALSE])
      predictions[test, ] <- model(data$x[test, , drop = FALSE])
    }
    function() if (is.null(folds)) whole(data$x) else predictions
  }
}

# The bare arithmetic of a row that is best done from a cross-product, by BLAS and LAPACK.
cross_product_floor <- function(row, x) {
  if (!has_tuned_blas() || !grepl("tall|wide$|fit_multi|^cv10(_scaled)?$|^loo$", row$name)) {
    return(NULL)
  }
  function() {
    old <- options(matprod = "blas")
    on.exit(options(old))
    gram <- if (row$n > row$p) crossprod(x) else tcrossprod(x)
    if (row$folds < 0) {
      return(eigen(gram, symmetric = TRUE))
    }
    vectors <- gram[, 0:row$folds + 1]
    lapply(seq_len(row$ncomp), function(component) gram %*% vectors)
  }
}

fit_case <- function(row) {
  function() {
    data <- simulate_spectra(row$n, row$p, row$q)
    folds <- fold_labels(row)
    methods <- c(
      "kernelpls",
      if (row$q == 1 && row$n * row$p < 3e6 && row$folds >= 0) "simpls",
      if (row$p > 10 * row$n) "widekernelpls"
    )
    # Only rchemo fits our model for several responses. bigPLSR and mdatools need p x p matrices.
    others <- if (row$q > 1 || row$p > 5000) other_fitters["rchemo"] else other_fitters
    list(
      ours = function() {
        fit <- plsreg(data$x, data$y, row$ncomp, cv = folds, scale = row$scale, scale_y = FALSE)
        function() fitted(fit, type = if (is.null(folds)) "fit" else "cv")
      },
      peers = c(
        lapply(setNames(methods, paste0("pls:", methods)), pls_contender, row, data, folds),
        lapply(others, looped_contender, row, data, folds),
        fastPLS = if (row$q == 1) fast_pls_contender(row, data, folds)
      ),
      floor = cross_product_floor(row, data$x),
      baseline = "pls",
      target = if (has_tuned_blas()) row$target else 8,
      x_mb = row$n * row$p * 8e-6
    )
  }
}

cases[workloads$name] <- lapply(split(workloads, seq_len(nrow(workloads))), fit_case)
