# Prints the line coverage of the R and C code, and the lines that no test reaches.
Sys.setenv(NOT_CRAN = "true")
lines <- covr::tally_coverage(covr::package_coverage(), by = "line")
print(
  round(100 * tapply(lines$value > 0, dirname(lines$filename) == "R", mean), 1) |>
    setNames(c("C", "R"))
)
missed <- lines[lines$value == 0, ]
writeLines(paste0(
  unique(missed$filename),
  ": ",
  tapply(missed$line, missed$filename, toString)[unique(missed$filename)]
))
