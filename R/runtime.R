# The facts of the machine and the session that every call into C receives.

machine <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  libraries <- c(extSoftVersion()[["BLAS"]], La_library())
  tuned <- "openblas|mkl|accelerate|veclib|blis|atlas|flexiblas|armpl"
  machine$tuned_blas <- grepl(tuned, libraries[nzchar(libraries)][1], ignore.case = TRUE)
  # Loading parsnip takes seconds, so the engine waits until the user does.
  setHook(packageEvent("parsnip", "onLoad"), register_parsnip)
  if (isNamespaceLoaded("parsnip")) {
    register_parsnip()
  }
}

# The option `briskpls.tuning` lets tests and benchmarks replace any element.
runtime <- function(progress = NULL) {
  threads <- getOption("briskpls.threads")
  facts <- list(
    threads = if (is.null(threads)) 0L else check_count(threads, "briskpls.threads", 1, 1024),
    thread_work = 1e6,
    tuned_blas = machine$tuned_blas,
    progress = progress
  )
  c(getOption("briskpls.tuning"), facts)
}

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
