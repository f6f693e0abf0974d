# Hu et al., Table 4.
title: "Flowers17: multi-scale fusion"
dataset: flowers17
recipes:
  fusion: multiscale
  T0: {extends: multiscale, scales: {T0: 1}}
  Tm: {extends: multiscale, scales: {Tm: 1}}
  TM: {extends: multiscale, scales: {TM: 1}}
  Perona-Malik fusion: {extends: multiscale, diffusion: perona-malik}
  fusion with learned weights: {extends: multiscale, weights: learn-scales}
  T0 with selection: {extends: combined, scales: {T0: 1}}
  combined: combined
published:
  fusion: 91.39
  T0: 87.45
  Tm: 87.69
  TM: 88.21
  Nilsback and Zisserman [19]: 71.76
  Varma and Ray [26]: 82.55
  Nilsback and Zisserman [18]: 88.33
  Xie [31]: 89.02
  Khan [13]: 89
  Gehler and Nowozin [6]: 85.5
  Chai et al. [36]: 90.40
claims:
  - {says: Fusion beats the original pictures, better: fusion, than: T0}
  - {says: Fusion beats fusion of plain Perona-Malik scales, better: fusion, than: Perona-Malik fusion}
  - {says: TM alone beats the original pictures, better: TM, than: T0}
  - {says: Patch selection adds to fusion, better: combined, than: fusion}
  - {says: Fusion adds to patch selection, better: combined, than: T0 with selection}
figures: [rescued, diffusion]
