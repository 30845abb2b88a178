# Draws docs/speed.png from the results in docs/: `Rscript bench/figure.R`.
panel <- function(file, title) {
  results <- read.csv(file)
  results <- results[rev(which(results$peer != "briskpls")), ]
  place <- seq_len(nrow(results))
  is_met <- results$ratio >= results$target
  plot(
    results$ratio,
    place,
    log = "x",
    xlim = c(1, 2000),
    type = "n",
    yaxt = "n",
    ylab = "",
    xlab = "Times faster than the peer",
    main = title
  )
  axis(2, place, results$case, las = 1, tick = FALSE)
  abline(h = place, col = "grey92")
  points(results$target, place, pch = "|", col = "grey40")
  points(
    results$ratio,
    place,
    pch = ifelse(is_met, 19, 17),
    col = ifelse(is_met, "#0072B2", "#D55E00")
  )
}

png("docs/speed.png", 1400, 850, res = 120)
par(mfrow = 1:2, mar = c(4, 9, 4, 1), bty = "n")
panel("docs/speed-openblas.csv", "OpenBLAS")
legend(
  "topright",
  c("Met", "Short", "Target"),
  pch = c(19, 17, 124),
  col = c("#0072B2", "#D55E00", "grey40"),
  bg = "white"
)
panel("docs/speed-reference.csv", "Reference BLAS")
invisible(dev.off())
