#' Near-infrared spectra of meat
#'
#' Transmission spectra of 215 samples of finely chopped meat, recorded on a
#' Tecator Infratec Food and Feed Analyzer, with contents from analytic
#' chemistry. Rows 1 to 172 are the customary training set. 22 rows repeat an
#' earlier row, which the default folds notice.
#'
#' @format A data frame with 215 rows:
#' * `water`, `fat`, `protein`: contents in percent.
#' * `spectra`: a matrix of absorbances in 100 channels. Its column names spread
#'   the channels evenly from 850 to 1050 nm.
#' @section Permission note:
#' "If results from these data are used in a publication we want you to mention
#' the instrument and company name (Tecator) in the publication. In addition,
#' please send a preprint of your article to Karin Thente, Tecator AB, Box 70,
#' S-263 21 Hoganas, Sweden.
#'
#' The data are available in the public domain with no responsibility from the
#' original data source. The data can be redistributed as long as this
#' permission note is attached."
#' @source Tecator AB, by way of `meats` in the modeldata package.
#' @examples
#' matplot(as.numeric(colnames(tecator$spectra)), t(tecator$spectra[1:20, ]),
#'   type = "l", xlab = "Wavelength (nm)", ylab = "Absorbance"
#' )
"tecator"

#' Octane ratings of gasoline blends
#'
#' J. A. Cornell's mixture experiment. The seven proportions sum to 1, so least
#' squares has no unique solution.
#'
#' @format A data frame with 12 rows: the proportions `distillate`, `reformate`,
#'   `thermal_naphtha`, `catalytic_naphtha`, `polymer`, `alkylate` and
#'   `natural_gasoline`, and the rating `octane`. Row 10 has 83.2, where some
#'   copies have 83.4.
#' @source Kettaneh-Wold, N. (1992). Analysis of mixture data with partial least
#'   squares. *Chemometrics and Intelligent Laboratory Systems* 14, 57-69.
#'
#' Tenenhaus, M. (1998). *La régression PLS: théorie et pratique*, table 6.
#' Paris: Technip.
#' @examples
#' plsreg(octane ~ ., cornell, select = "q2_residual")
"cornell"

#' Body measurements and exercise
#'
#' Twenty middle-aged men at a fitness club, measured by A. C. Linnerud of North
#' Carolina State University.
#'
#' @format A data frame with 20 rows: `weight` (pounds), `waist` (inches) and
#'   `pulse`, and the counts of `chins`, `situps` and `jumps`.
#' @source Tenenhaus, M. (1998). *La régression PLS: théorie et pratique*.
#'   Paris: Technip.
#' @examples
#' plsreg(cbind(chins, situps, jumps) ~ ., linnerud, select = "q2_residual")
"linnerud"
