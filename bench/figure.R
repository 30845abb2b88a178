# Draws docs/speed.png from the results in docs/: `Rscript bench/figure.R`.
symbols <- c(19, 15, 17, 124)
colours <- c("#0072B2", "#009E73", "#D55E00", "grey40")

panel <- function(file, title) {
  results <- read.csv(file)
  results <- results[rev(which(results$peer != "briskpls")), ]
  place <- seq_len(nrow(results))
  standing <- ifelse(
    results$ratio >= results$target,
    1,
    ifelse(results$over_floor %in% NA | results$over_floor > 1.3, 3, 2)
  )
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
  points(results$ratio, place, pch = symbols[standing], col = colours[standing])
}

png("docs/speed.png", 1400, 850, res = 120)
par(mfrow = 1:2, mar = c(4, 9, 4, 1), bty = "n")
panel("docs/speed-openblas.csv", "OpenBLAS")
legend(
  "topright",
  c("Met", "At the floor", "Short", "Target"),
  pch = symbols,
  col = colours,
  bg = "white"
)
panel("docs/speed-reference.csv", "Reference BLAS")
invisible(dev.off())
