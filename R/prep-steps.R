# What a preprocessing step is. This file loads after those that define the steps' functions.
#
# A step is a list of its arguments. `prepare(step, axis)` adds what the columns alone decide,
# `learn(step, x, weights)` what rows teach, and `apply(step, x, origin)` returns the new x;
# `origin` holds the `rows` and column `names` that an error should quote.

step_methods <- list(
  snv = list(apply = apply_snv),
  detrend = list(prepare = prepare_trend, apply = apply_correction),
  scatter = list(prepare = prepare_scatter, learn = learn_scatter, apply = apply_correction),
  normalize = list(apply = apply_normalize),
  pqn = list(learn = learn_pqn, apply = apply_pqn),
  savgol = list(prepare = prepare_savgol, apply = apply_savgol),
  baseline = list(apply = apply_baseline),
  range = list(prepare = prepare_range, apply = apply_range),
  log = list(prepare = prepare_log, apply = apply_power),
  boxcox = list(learn = learn_boxcox, apply = apply_power),
  impute = list(learn = learn_impute, apply = apply_impute)
)

# `gaps` says what the step does with a missing cell: "refuse", "pass" or "fill".
new_step <- function(kind, label, ..., learns = FALSE, gaps = "refuse", axis = NULL) {
  axis <- if (!is.null(axis)) check_axis(axis)
  step <- list(kind = kind, label = label, learns = learns, gaps = gaps, axis = axis, ...)
  `class<-`(step, "briskpls_step")
}

# A flat list of steps, or NULL for none.
as_steps <- function(steps, name = "prep") {
  if (is.null(steps) || inherits(steps, "briskpls_step")) {
    return(if (!is.null(steps)) list(steps))
  }
  if (!is.list(steps) || is.object(steps)) {
    stop_input(
      sprintf(
        "`%s` must be a step such as `prep_snv()`, or a list of steps, not %s.",
        name,
        described(steps)
      ),
      hint = if (is.function(steps)) "Call the function: add `()`."
    )
  }
  unname(do.call(c, lapply(steps, as_steps, name)))
}
