# Draws the README's plot.
library(briskpls)
fit <- plsreg(fat ~ spectra, tecator[1:172, ], prep = prep_snv(), cv = cv_blocks(10))
png("man/figures/overview.png", 1300, 800, res = 130)
plot(fit)
invisible(dev.off())
print(fit)
print(predict(fit, tecator[173:175, ], interval = "prediction"))
