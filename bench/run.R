# Times briskpls beside its peers: `Rscript bench/run.R [case ...]`, from the package's folder.
library(briskpls)
source("bench/timing.R")
source("bench/workloads.R")
cases <- list()
for (file in Sys.glob("bench/cases-*.R")) {
  source(file)
}

run_case <- function(name) {
  case <- cases[[name]]()
  ours <- measure(case$ours)
  answer <- c(ours$result())
  seconds <- vapply(
    names(case$peers),
    function(peer) {
      theirs <- measure(case$peers[[peer]])
      gap <- max(abs(c(theirs$result()) - answer)) / sd(answer)
      if (gap > 1e-4) {
        stop(name, ": ", peer, " differs by ", signif(gap, 2), " standard deviations.")
      }
      theirs$seconds
    },
    0
  )
  baseline <- min(seconds[startsWith(names(seconds), case$baseline)])
  cat(sprintf(
    "%-17s briskpls %8.5f s  %s %8.4f s  ratio %6.1f  target %s\n",
    name,
    ours$seconds,
    case$baseline,
    baseline,
    baseline / ours$seconds,
    case$target
  ))
}

wanted <- commandArgs(trailingOnly = TRUE)
for (name in if (length(wanted) > 0) wanted else names(cases)) {
  run_case(name)
}
