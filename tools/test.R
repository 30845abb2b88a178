# Installs briskpls and runs its tests.
source("tools/install.R")
install(for_tests = TRUE)

source("tools/run-tests.R")
