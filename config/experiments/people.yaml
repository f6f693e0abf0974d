# Hu et al., Table 5.
title: "People: multi-scale fusion"
dataset: people
recipes:
  dense fusion: &dense
    extends: multiscale
    scales: {T0: 1, Tm: 1, TM: 4}
    samplers: dense
    descriptors: sift
    encoding: hard
    words: 2000
    regions: 1x1
  dense T0: {<<: *dense, scales: {T0: 1}}
  dense Tm: {<<: *dense, scales: {Tm: 1}}
  dense TM: {<<: *dense, scales: {TM: 1}}
  dense Perona-Malik fusion: {<<: *dense, diffusion: perona-malik}
  Harris-Laplace fusion: &corners {<<: *dense, samplers: harris-laplace, scales: {T0: 1, Tm: 2, TM: 4}}
  Harris-Laplace T0: {<<: *corners, scales: {T0: 1}}
  Harris-Laplace Tm: {<<: *corners, scales: {Tm: 1}}
  Harris-Laplace TM: {<<: *corners, scales: {TM: 1}}
  Harris-Laplace Perona-Malik fusion: {<<: *corners, diffusion: perona-malik}
published:
  dense fusion: 94.03
  dense T0: 89.03
  dense Tm: 89.12
  dense TM: 92.71
  Harris-Laplace fusion: 87.42
  Harris-Laplace T0: 83.72
  Harris-Laplace Tm: 85.89
  Harris-Laplace TM: 86.68
claims:
  - {says: Dense fusion beats the original pictures, better: dense fusion, than: dense T0}
  - {says: Dense fusion beats its Perona-Malik control, better: dense fusion, than: dense Perona-Malik fusion}
  - {says: Harris-Laplace fusion beats the original pictures, better: Harris-Laplace fusion, than: Harris-Laplace T0}
  - says: Harris-Laplace fusion beats its Perona-Malik control
    better: Harris-Laplace fusion
    than: Harris-Laplace Perona-Malik fusion
