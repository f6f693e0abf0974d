# Hu et al., Tables 2 and 3.
extends: _fusion
title: "Flowers102: multi-scale fusion"
dataset: flowers102
recipes:
  fusion: {extends: multiscale, scales: {T0: 1, Tm: 2}}
  T0: {extends: multiscale, scales: {T0: 1}}
  Tm: {extends: multiscale, scales: {Tm: 1}}
  TM: {extends: multiscale, scales: {TM: 1}}
  Perona-Malik fusion: {extends: multiscale, scales: {T0: 1, Tm: 2}, diffusion: perona-malik}
published:
  fusion: 81.51
  T0: 80.01
  Tm: 75.94
  TM: 77.03
  Nilsback and Zisserman [18]: 72.8
  Chai et al. [36]: 80.0
published_changes:
  T0: [12, 44, 27, 5]
  Tm: [40, 63, 11, 2]
  TM: [21, 45, 18, 5]
