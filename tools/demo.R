# Installs briskpls and runs its main job on the bundled data.
source("tools/install.R")
install()

library(briskpls)
fit <- plsreg(fat ~ spectra, tecator[1:172, ])
print(fit)
print(assess(fit, tecator[173:215, ]), digits = 3)
