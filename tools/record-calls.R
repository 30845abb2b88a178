# Saves the arguments of a real call of each C entry point, for tools/torture.R.
library(briskpls)
package <- asNamespace("briskpls")
calls <- list()

without_progress <- function(argument) if (!is.function(argument)) argument

# Inside the package's functions, `.Call` then finds this recorder first.
record <- function(entry, ...) {
  arguments <- list(...)
  variant <- paste(c(entry$name, Filter(is.character, arguments)), collapse = " ")
  calls[[variant]] <<- c(entry$name, lapply(arguments, without_progress))
  .Call(entry, ...)
}
recording <- list2env(c(as.list(package, all.names = TRUE), .Call = record), parent = package)
recorded <- function(value) {
  if (is.function(value)) {
    environment(value) <- recording
  }
  if (is.list(value) && !is.object(value)) lapply(value, recorded) else value
}
for (name in ls(recording)) {
  recording[[name]] <- recorded(recording[[name]])
}

set.seed(1)
invisible(evalq(envir = new.env(parent = recording), {
  x <- matrix(runif(24 * 8) + 1, 24)
  y <- x[, 1] + runif(24)
  steps <- list(prep_impute(), prep_log(), prep_pqn(), prep_baseline(), prep_savgol(5), prep_snv())
  prep_apply(list(prep_impute(), prep_detrend(axis = 1:8), prep_msc()), replace(x, 1, NA))
  fit <- plsreg.default(as.data.frame(x), y, 2, cv = 3, prep = steps)
  list(
    assess(fit),
    diagnose(fit),
    coef_test(fit),
    choose_ncomp(fit, "q2_residual"),
    perm_test(fit, 2)
  )
  predict.briskpls(plsreg.default(x, y, 2, na_action = "estimate"), replace(x, 1, NA))
  frame <- data.frame(y, x)
  predict.briskpls(plsreg.formula(y ~ ., frame, ncomp = 2), frame)
  suppressMessages(plsreg.default(data.frame(x, site = gl(2, 12), empty = NA), y, 2, subset = -1))
  predict.briskpls(plsreg_kernel.default(x, y, ncomp = 2), x)
  predict.briskpls_class(plsclass.default(x, y > median(y)), x)
  plsreg_mixed.default(x, y, rep(1:4, 6), 1)
  list(split_rows(x, 9, "spxy", y), summarize_chunk(x, y, rep(1:2, 12)), .Call(ffi_kernel_names))
}))

missed <- setdiff(names(getDLLRegisteredRoutines("briskpls")$.Call), sub(" .*", "", names(calls)))
if (length(missed) > 0) {
  stop("No call reached ", toString(missed), ".")
}
saveRDS(calls, commandArgs(trailingOnly = TRUE))
