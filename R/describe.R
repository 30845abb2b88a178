# A model in words: what it is, how it was validated, and why its count was kept.

model_titles <- c(
  pls = "PLS regression",
  pcr = "principal component regression",
  kernel = "kernel PLS",
  mixed = "PLS with variance components",
  class = "PLS discriminant analysis"
)

describe_model <- function(fit) {
  spec <- fit$spec
  title <- model_titles[[spec$model]]
  scaling <- c(none = "not scaled", unit = "scaled to unit variance", pareto = "Pareto-scaled")
  gaps <- if (isTRUE(fit$data$has_gaps)) ", with missing cells estimated"
  c(
    paste0(
      toupper(substr(title, 1L, 1L)),
      substring(title, 2L),
      if (spec$method == "simpls") " (SIMPLS)",
      " of ",
      if (is.null(fit$classes)) {
        listed(fit$responses)
      } else {
        paste0(fit$classes$name, " (", listed(fit$classes$levels), ")")
      },
      " on ",
      counted(fit$blueprint$width, "predictor"),
      ", ",
      counted(fit$n, if (is.null(fit$data$weights)) "row" else "weighted row"),
      gaps
    ),
    if (!is.null(fit$prep)) {
      paste(
        "Preprocessing:",
        paste(c(step_labels(fit$prep$steps), describe_bypass(fit$prep)), collapse = "; ")
      )
    },
    paste0(
      "Columns: ",
      if (spec$center) "centred, " else "not centred, ",
      scaling[[spec$scale]],
      if (spec$scale_y != spec$scale) paste0(" (y: ", scaling[[spec$scale_y]], ")")
    ),
    if (spec$model == "kernel") describe_kernel(fit),
    if (spec$model == "mixed") describe_variances(fit),
    describe_opls(fit),
    describe_validation(fit),
    describe_question(fit)
  )
}

describe_validation <- function(fit) {
  if (is.null(fit$validation)) {
    return("Validation: none; give `cv`, or leave out `ncomp`, to see how well it predicts")
  }
  paste0(
    "Validation: ",
    fit$validation$plan$label,
    fit$validation$plan$grouping %||% describe_grouping(fit)
  )
}

describe_grouping <- function(fit) {
  groups <- if (!is.null(fit$data$groups)) counted(max(fit$data$groups), "group")
  if (isTRUE(fit$data$found_replicates)) {
    paste(
      ". Some rows look like replicates, so",
      if (is.null(fit$classes)) "rows with the same response" else "they",
      sprintf("were kept together (%s); give `groups` or `cv` to decide yourself", groups)
    )
  } else if (!is.null(groups)) {
    paste0(", keeping ", groups, " whole")
  }
}

reason_for_count <- function(fit) {
  top <- length(fit$components$sizes)
  if (!is.null(fit$spec$ncomp)) {
    return(if (fit$ncomp < fit$spec$ncomp) "the data allow no more" else "set by `ncomp`")
  }
  least <- paste(
    "the least cross-validated",
    if (is.null(fit$classes)) "error" else "balanced error rate"
  )
  reason <- switch(
    fit$spec$select,
    min = paste(least, "of counts 0 to", top),
    one_se = paste("the fewest within one standard error of", least),
    if (fit$ncomp == top) {
      "every component computed reaches the Q2h limit"
    } else {
      paste("component", fit$ncomp + 1L, "is the first below the Q2h limit")
    }
  )
  paste0(reason, " (select = \"", fit$spec$select, "\")")
}

describe_choice <- function(fit) {
  kept <- paste0(
    "Kept ",
    counted(fit$ncomp, "component"),
    if (fit$ncomp == 0L && is.null(fit$classes)) " (the mean)",
    ": ",
    reason_for_count(fit),
    "."
  )
  pooled <- if (length(fit$responses) > 1L && is.null(fit$classes)) {
    "Figures are pooled over the responses."
  }
  if (is.null(fit$validation)) {
    return(c(kept, pooled))
  }
  form <- c(q2 = "", q2_any = " for any one response", q2_residual = " in its residual form")
  c(
    kept,
    paste0(
      "The criterion Q2h >= ",
      fit$spec$q2_limit,
      form[[shown_q2_rule(fit)]],
      " keeps ",
      counted(count_by_q2(fit), "component"),
      "."
    ),
    "Q2 = 1 - PRESS(h)/SS(0) rates the model;",
    "Q2h = 1 - PRESS(h)/SS(h-1) rates component h.",
    pooled
  )
}
