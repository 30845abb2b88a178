# Builds data/tecator.rda from the copy in the modeldata package. The data are in the public
# domain, provided that the permission note in ?tecator travels with them.
meats <- as.data.frame(modeldata::meats)
spectra <- as.matrix(meats[1:100])
dimnames(spectra) <- list(NULL, round(seq(850, 1050, length.out = 100), 2))

tecator <- meats[c("water", "fat", "protein")]
tecator$spectra <- spectra
save(tecator, file = "data/tecator.rda", compress = "xz", version = 2)
