# Checks of single arguments. Each returns the checked value.

check_dots <- function(...) {
  if (...length() == 0L) {
    return(invisible())
  }
  given <- names(substitute(list(...)))[-1L]
  given <- given[nzchar(given)]
  if (length(given) == 0L) {
    stop_input("There are more unnamed arguments than this function takes.", hint = "Name them.")
  }
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  distance <- utils::adist(given[1L], known, ignore.case = TRUE)
  hint <- if (length(known) == 0L) {
    "This function takes none."
  } else if (min(distance) <= 2L) {
    paste0("Did you mean `", known[which.min(distance)], "`?")
  } else {
    paste0("The arguments are ", listed(paste0("`", known, "`"), 30L), ".")
  }
  stop_input("Unknown argument ", listed(paste0("`", given, "`")), ".", hint = hint)
}

# Whether `...` held one plain list, which then stands for its elements.
is_one_list <- function(dots) length(dots) == 1L && is.list(dots[[1L]]) && !is.object(dots[[1L]])

is_number <- function(value) is.numeric(value) && length(value) == 1L && is.finite(value)

check_count <- function(value, name, least = 0, most = .Machine$integer.max) {
  is_count <- is.numeric(value) && length(value) == 1L && !is.na(value) && value == trunc(value)
  if (!is_count || value < least || value > most) {
    range <- if (most < .Machine$integer.max || isTRUE(is_number(value) && value > most)) {
      paste("from", least, "to", most)
    } else {
      paste("of at least", least)
    }
    stop_input("`", name, "` must be a whole number ", range, ", not ", described(value), ".")
  }
  as.integer(value)
}

check_number <- function(value, name, above = -Inf, below = Inf) {
  if (!is_number(value) || value <= above || value >= below) {
    bounds <- c(if (above > -Inf) paste(" above", above), if (below < Inf) paste(" below", below))
    stop_input(
      "`",
      name,
      "` must be a number",
      paste(bounds, collapse = " and"),
      ", not ",
      described(value),
      "."
    )
  }
  as.double(value)
}

check_flag <- function(value, name) {
  if (!is.logical(value) || length(value) != 1L || is.na(value)) {
    stop_input("`", name, "` must be TRUE or FALSE, not ", described(value), ".")
  }
  value
}

check_choice <- function(value, name, choices) {
  if (!is.character(value) || length(value) != 1L || !any(value == choices, na.rm = TRUE)) {
    stop_input(
      "`",
      name,
      "` must be ",
      listed(quoted(choices), 30L, "or"),
      ", not ",
      described(value),
      "."
    )
  }
  value
}

check_model <- function(fit, name = "fit") {
  if (!inherits(fit, "briskpls")) {
    stop_input("`", name, "` must be a model from briskpls, not ", described(fit), ".")
  }
  check_format(fit, name)
}

check_format <- function(fit, name = "fit") {
  if (.subset2(fit, "format") > model_format) {
    stop_input("`", name, "` was saved by a later version of briskpls.", hint = "Update briskpls.")
  }
  fit
}

# Refuses a request at once, where the system might accept it and then thrash.
check_memory <- function(cells, what, hint) {
  if (cells < 1000) {
    return(invisible())
  }
  limit <- check_number(getOption("briskpls.memory_gb", 8), "briskpls.memory_gb", above = 0)
  if (cells * 8 > limit * 1e9) {
    stop_input(
      what,
      " would take ",
      format(signif(cells * 8e-9, 3), big.mark = ","),
      " GB; the limit is ",
      limit,
      " GB.",
      hint = paste(hint, "If the memory is there, raise `options(briskpls.memory_gb = )`.")
    )
  }
}

`%||%` <- function(value, default) if (is.null(value)) default else value

require_package <- function(package, user) {
  if (!requireNamespace(package, quietly = TRUE)) {
    stop_input(
      user,
      " needs the package ",
      package,
      ".",
      hint = paste0("Run `install.packages(\"", package, "\")`.")
    )
  }
}
