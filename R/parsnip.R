#' An engine for tidymodels
#'
#' Once briskpls is loaded, `parsnip::pls()` has the engine `"briskpls"`:
#' [plsreg()] for regression and [plsclass()] for classification. One fit
#' serves every smaller `num_comp`, so tuning fits once for each resample.
#' Without `num_comp` the model chooses its own count. Other arguments, such as
#' `prep` and `scale`, go to `parsnip::set_engine()`. There is no
#' `predictor_prop`.
#'
#' @param object A model from `parsnip::fit()`.
#' @param new_data A data frame of predictors.
#' @param type `NULL`, or a string: `"numeric"`, `"class"` or `"prob"`.
#' @param num_comp `NULL` for the count kept, or a vector of whole numbers.
#' @param ... Ignored, as parsnip asks.
#' @return `multi_predict()`: a tibble whose list column `.pred` holds each
#'   row's predictions by `num_comp`.
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' spec <- parsnip::pls("regression", num_comp = 3, engine = "briskpls")
#' fit <- parsnip::fit(spec, octane ~ ., cornell)
#' predict(fit, cornell[1:2, ])
#' parsnip::multi_predict(fit, cornell[1, ], num_comp = 1:3)$.pred
#' @name briskpls-parsnip
NULL

register_parsnip <- function(...) {
  if ("briskpls" %in% parsnip::show_engines("pls")$engine) {
    return(invisible())
  }
  for (mode in c("regression", "classification")) {
    register_mode(mode)
  }
  parsnip::set_model_arg(
    "pls",
    "briskpls",
    "num_comp",
    "ncomp",
    list(pkg = "dials", fun = "num_comp", range = c(1, 20)),
    TRUE
  )
}

register_mode <- function(mode) {
  is_regression <- mode == "regression"
  parsnip::set_model_engine("pls", mode, "briskpls")
  parsnip::set_dependency("pls", "briskpls", "briskpls", mode)
  parsnip::set_fit(
    "pls",
    mode,
    "briskpls",
    list(
      interface = "matrix",
      protect = c("x", "y", "weights"),
      func = c(pkg = "briskpls", fun = if (is_regression) "plsreg" else "plsclass"),
      defaults = list()
    )
  )
  parsnip::set_encoding(
    "pls",
    mode,
    "briskpls",
    list(
      predictor_indicators = "traditional",
      compute_intercept = TRUE,
      remove_intercept = TRUE,
      allow_sparse_x = FALSE
    )
  )
  as_table <- function(values, object) if (is.matrix(values)) as.data.frame(values) else values
  for (type in c(if (is_regression) "numeric" else c("class", "prob"), "raw")) {
    arguments <- list(object = quote(object$fit), newdata = quote(new_data))
    arguments$type <- if (type == "prob") type
    parsnip::set_pred(
      "pls",
      mode,
      "briskpls",
      type,
      list(
        pre = NULL,
        post = switch(type, numeric = as_table, prob = function(values, object) {
          all_classes(values, object$lvl)
        }),
        func = c(fun = "predict"),
        args = arguments
      )
    )
  }
}

# Probabilities with a column for every level, those that training lacked included.
all_classes <- function(probabilities, levels) {
  place <- match(levels, colnames(probabilities), ncol(probabilities) + 1L)
  padded <- cbind(probabilities, numeric(nrow(probabilities)))[, place, drop = FALSE]
  stats::setNames(as.data.frame(padded), levels)
}

# nolint start: object_name_linter. parsnip makes these class names.

#' @rdname briskpls-parsnip
#' @method multi_predict _briskpls_pls
#' @rawNamespace S3method(parsnip::multi_predict,"_briskpls_pls")
multi_predict._briskpls_pls <- function(object, new_data, type = NULL, num_comp = NULL, ...) {
  tables <- lapply(sort(num_comp %||% object$fit$ncomp), function(count) {
    object$fit <- at_count(object$fit, count)
    predictions <- predict(object, new_data, type = type)
    data.frame(num_comp = rep(count, nrow(predictions)), predictions, check.names = FALSE)
  })
  stacked <- as_tidy(do.call(rbind, tables))
  as_tidy(list(.pred = unname(split(stacked, rep(seq_len(nrow(new_data)), length(tables))))))
}

#' @rdname briskpls-parsnip
#' @method multi_predict _briskpls_class
#' @rawNamespace S3method(parsnip::multi_predict,"_briskpls_class")
multi_predict._briskpls_class <- multi_predict._briskpls_pls

# nolint end

at_count <- function(fit, ncomp) {
  fit$ncomp <- check_ncomp(fit, ncomp)
  fit$slopes <- slopes_at(fit$components, fit$ncomp)
  fit
}
