# Times briskpls beside each installed peer, once their answers are seen to agree.
#
#   Rscript bench/run.R [--pls-only] [--out=FILE.csv] [case ...]
library(briskpls)
options(briskpls.progress = FALSE)
source("bench/timing.R")
source("bench/workloads.R")
cases <- list()
source("bench/cases-fit.R")
source("bench/cases-other.R")

arguments <- commandArgs(trailingOnly = TRUE)

agrees <- function(answers, peer, name) {
  if (is.null(answers[[peer]])) {
    return(FALSE)
  }
  ours <- c(answers$ours())
  gap <- max(abs(c(answers[[peer]]()) - ours)) / max(sd(ours), abs(ours[1]) * 1e-6, na.rm = TRUE)
  if (gap > 1e-4) {
    message(name, ": ", peer, " differs by ", signif(gap, 2), " standard deviations; not compared.")
  }
  gap <= 1e-4
}

run_case <- function(name) {
  case <- cases[[name]]()
  packages <- sub(":.*", "", names(case$peers))
  is_timed <- vapply(packages, requireNamespace, NA, quietly = TRUE) &
    (packages == case$baseline | !"--pls-only" %in% arguments)
  peers <- names(case$peers)[is_timed]
  raced <- race(c(list(ours = case$ours), floor = case$floor, case$peers[peers]))
  ours <- raced$seconds[["ours"]]
  seconds <- raced$seconds[peers] * c(case$scale, 1)[1]
  seconds[!vapply(peers, agrees, NA, answers = raced$results, name = name)] <- NA
  fastest <- function(chosen) c(sort(seconds[chosen[is_timed]]), NA)[1]
  baseline <- fastest(packages == case$baseline)
  other <- fastest(packages != case$baseline)
  row <- data.frame(
    case = name,
    seconds = signif(ours, 3),
    peer = case$baseline,
    peer_seconds = signif(unname(baseline), 3),
    ratio = signif(unname(baseline) / ours, 3),
    target = case$target,
    over_floor = signif(ours / unname(raced$seconds["floor"]), 3),
    next_peer = c(names(other), "")[1],
    next_ratio = signif(unname(other) / ours, 3),
    working_mb = round(working_mb(case$ours)),
    x_mb = round(c(case$x_mb, NA)[1])
  )
  cat(do.call(sprintf, c("%-17s %9.3g %-9s %9.3g %7.3g %6.3g %6.3g %-9s %7.3g %5.0f %5.0f\n", row)))
  row
}

wanted <- grep("^--", arguments, value = TRUE, invert = TRUE)
cat("BLAS:", extSoftVersion()[["BLAS"]], "\n")
cat("case                seconds peer        seconds   ratio target /floor")
cat(" next peer   ratio    MB  x MB\n")
results <- do.call(rbind, lapply(if (length(wanted) > 0) wanted else names(cases), run_case))
for (file in sub("^--out=", "", grep("^--out=", arguments, value = TRUE))) {
  write.csv(results, file, row.names = FALSE, na = "")
}
