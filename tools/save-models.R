# Saves a model of each class, and what it predicts, as the test of a released format. Run it once
# for each new `model_format`, and never again for an old one.
library(briskpls)
meat <- tecator[1:60, ]
meat$spectra <- meat$spectra[, seq(1, 100, 8)]
meat$day <- rep(1:6, 10)
meat$protein <- meat$protein + meat$day / 2
read <- function(rows) list(x = meat$spectra[rows, ], y = meat$fat[rows])

pls <- plsreg(
  cbind(fat, water) ~ spectra,
  meat,
  max_ncomp = 5,
  cv = cv_blocks(4),
  prep = list(prep_savgol(5), prep_msc())
)
models <- list(
  pls = pls,
  slim = slim(pls),
  pcr = pcreg(fat ~ spectra + log(water), meat, 4),
  kernel = plsreg_kernel(fat ~ spectra, meat, max_ncomp = 4, cv = cv_blocks(4)),
  mixed = plsreg_mixed(protein ~ spectra, meat, ~day, ncomp = 4, cv = cv_blocks(4)),
  class = orthogonalize(plsclass(fat > 15 ~ spectra, meat, max_ncomp = 4)),
  chunked = plsreg_chunked(split(1:60, 1:3), read, max_ncomp = 4, cv = 3, prep = prep_snv())
)
new <- meat[1:3, ]
saved <- list(
  new = new,
  models = models,
  predictions = lapply(models, predict, new),
  tables = lapply(models, component_table),
  steps = prep_fit(list(prep_range(c(900, 1000)), prep_boxcox()), meat$spectra)
)
saved$preprocessed <- predict(saved$steps, new$spectra)
saveRDS(saved, sprintf("tests/testthat/models/format-%d.rds", pls$format), compress = "xz")
