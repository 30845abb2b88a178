#!/usr/bin/env bash
# Times every case on OpenBLAS and on R's reference BLAS, on Debian, and rewrites the results and
# the figure in docs/. Peers that are not installed are passed over. Takes about half an hour.
set -euo pipefail
cd "$(dirname "$0")/.."
Rscript bench/run.R --out=docs/speed-openblas.csv
libraries=/usr/lib/$(gcc -print-multiarch)
R_LD_LIBRARY_PATH="$libraries/blas:$libraries/lapack:$(R RHOME)/lib" \
  Rscript bench/run.R --pls-only --out=docs/speed-reference.csv \
  fit_{small,medium,tall,wide,multi} cv10{,_scaled,_tall,_wide,_wide_scaled,_multi} \
  loo{_small,,_scaled} permutations
Rscript bench/figure.R
