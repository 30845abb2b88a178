# The facts of the machine and the session that the C code works by.

# Called from C, once.
has_tuned_blas <- function() {
  libraries <- c(extSoftVersion()[["BLAS"]], La_library())
  tuned <- "openblas|mkl|accelerate|veclib|blis|atlas|flexiblas|armpl"
  grepl(tuned, libraries[nzchar(libraries)][1], ignore.case = TRUE)
}

.onLoad <- function(libname, pkgname) {
  # Loading parsnip takes seconds, so the engine waits until the user does.
  setHook(packageEvent("parsnip", "onLoad"), register_parsnip)
  if (isNamespaceLoaded("parsnip")) {
    register_parsnip()
  }
}

# Called from C, and only if the option is set.
thread_option <- function() check_count(getOption("briskpls.threads"), "briskpls.threads", 1, 1024)

# Returns a function that takes the share of the work done. The bar appears only once the
# call has run for a while, and goes when `frame` returns.
new_progress <- function(label, frame = parent.frame()) {
  force(frame)
  started <- proc.time()[[3L]]
  due <- NULL
  bar <- NULL
  function(share) {
    now <- proc.time()[[3L]]
    if (
      now < (due %||% (started + getOption("cli.progress_show_after", 2))) ||
        isFALSE(getOption("briskpls.progress"))
    ) {
      return(invisible())
    }
    due <<- now + if (cli::is_dynamic_tty()) 0.2 else 5
    if (is.null(bar)) {
      bar <<- cli::cli_progress_bar(label, total = 1000, auto_terminate = FALSE, .envir = frame)
    }
    cli::cli_progress_update(set = floor(1000 * share), id = bar, force = TRUE, .envir = frame)
  }
}

# The progress function for step `index` of `count` equal steps.
progress_step <- function(progress, index, count) {
  force(index)
  if (!is.null(progress)) function(share) progress((index - 1 + share) / count)
}
