# Installs the package of this folder, and what it needs. `install(for_tests = TRUE)` adds the
# packages that the tests cannot do without; tests of other suggested packages skip.

install <- function(for_tests = FALSE) {
  needed <- c("cli", "rlang", if (for_tests) c("testthat", "withr", "pls"))
  if (file.access(.libPaths()[1], 2) != 0) {
    personal <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1]
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(personal, .libPaths()))
  }
  absent <- needed[!nzchar(vapply(needed, function(name) system.file(package = name), ""))]
  if (length(absent) > 0) {
    repos <- sub("^@CRAN@$", "https://cloud.r-project.org", getOption("repos"))
    utils::install.packages(absent, repos = repos, Ncpus = 2)
  }
  arguments <- c("CMD", "INSTALL", "--preclean", "--clean", "-l", shQuote(.libPaths()[1]), ".")
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  if (system2(file.path(R.home("bin"), "R"), arguments) != 0) {
    stop("briskpls did not install.", call. = FALSE)
  }
}
