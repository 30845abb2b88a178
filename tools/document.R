# Rewrites man/ and NAMESPACE from the roxygen comments. It does not compile, since that would
# leave unoptimised objects for the next installation to reuse.
load_uncompiled <- function(path) {
  suppressWarnings(pkgload::load_all(path, compile = FALSE, helpers = FALSE, quiet = TRUE))$env
}
roxygen2::roxygenise(load_code = load_uncompiled)
