#' A model for caret
#'
#' Give it as `method` to `caret::train()`, for regression or classification.
#' It tunes `ncomp`, and one fit for each resample serves every count. Other
#' arguments of `train()`, such as `prep` and `scale`, reach [plsreg()] or
#' [plsclass()]. `caret::varImp()` gives the [vip_scores()].
#'
#' @param ... Must be empty.
#' @return A list in caret's format for custom models.
#' @examplesIf requireNamespace("caret", quietly = TRUE)
#' \donttest{
#' set.seed(1)
#' caret::train(tecator$spectra, tecator$fat, method = caret_model(), tuneLength = 15)
#' }
#' @export
caret_model <- function(...) {
  check_dots(...)
  # nolint start: object_name_linter. caret fixes the arguments' names.
  list(
    label = "Partial least squares (briskpls)",
    library = "briskpls",
    type = c("Regression", "Classification"),
    parameters = data.frame(parameter = "ncomp", class = "numeric", label = "Components"),
    grid = function(x, y, len = NULL, search = "grid") {
      most <- min(ncol(x), nrow(x) - 1L)
      data.frame(
        ncomp = if (search == "grid") seq_len(min(len, most)) else sample.int(most, min(len, most))
      )
    },
    loop = function(grid) {
      grid <- grid[order(-grid$ncomp), , drop = FALSE]
      list(loop = grid[1L, , drop = FALSE], submodels = list(grid[-1L, , drop = FALSE]))
    },
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      fit <- (if (is.factor(y)) plsclass else plsreg)(x, y, param$ncomp, weights = wts, ...)
      if (is.factor(y) && isTRUE(classProbs)) validated(fit) else fit
    },
    predict = function(modelFit, newdata, submodels = NULL) {
      by_submodel(modelFit, submodels, function(count) as.vector(predict(modelFit, newdata, count)))
    },
    prob = function(modelFit, newdata, submodels = NULL) {
      by_submodel(modelFit, submodels, function(count) {
        all_classes(predict(modelFit, newdata, count, "prob"), modelFit$obsLevels)
      })
    },
    varImp = function(object, ...) data.frame(Overall = vip_scores(object)),
    predictors = function(x, ...) predictor_names(x),
    levels = function(x) x$obsLevels,
    sort = function(x) x[order(x$ncomp), , drop = FALSE],
    tags = c(
      "Partial Least Squares",
      "Linear Regression",
      "Linear Classifier",
      "Accepts Case Weights"
    )
  )
  # nolint end
}

by_submodel <- function(fit, submodels, predict_at) {
  if (is.null(submodels)) {
    predict_at(fit$ncomp)
  } else {
    lapply(c(fit$ncomp, submodels$ncomp), predict_at)
  }
}
