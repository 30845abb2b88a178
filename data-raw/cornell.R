# Builds data/cornell.rda: Cornell's twelve gasoline blends, as in Tenenhaus (1998), table 6.
cornell <- read.table(
  header = TRUE,
  text = "
distillate reformate thermal_naphtha catalytic_naphtha polymer alkylate natural_gasoline octane
0.00 0.23 0.00 0.00 0.00 0.74 0.03 98.7
0.00 0.10 0.00 0.00 0.12 0.74 0.04 97.8
0.00 0.00 0.00 0.10 0.12 0.74 0.04 96.6
0.00 0.49 0.00 0.00 0.12 0.37 0.02 92.0
0.00 0.00 0.00 0.62 0.12 0.18 0.08 86.6
0.00 0.62 0.00 0.00 0.00 0.37 0.01 91.2
0.17 0.27 0.10 0.38 0.00 0.00 0.08 81.9
0.17 0.19 0.10 0.38 0.02 0.06 0.08 83.1
0.17 0.21 0.10 0.38 0.00 0.06 0.08 82.4
0.17 0.15 0.10 0.38 0.02 0.10 0.08 83.2
0.21 0.36 0.12 0.25 0.00 0.00 0.06 81.4
0.00 0.00 0.00 0.55 0.00 0.37 0.08 88.1
"
)
stopifnot(abs(rowSums(cornell[1:7]) - 1) < 1e-12)
save(cornell, file = "data/cornell.rda", compress = "xz", version = 2)
