# Hu et al., Table 1.
extends: _fusion
title: "VOC2005 test2: multi-scale fusion"
dataset: voc2005
recipes:
  fusion: &fusion
    extends: multiscale
    samplers: harris-laplace
    descriptors: sift
    encoding: hard
    words: 1000
    regions: 1x1
    folds: 2
  T0: {<<: *fusion, scales: {T0: 1}}
  Tm: {<<: *fusion, scales: {Tm: 1}}
  TM: {<<: *fusion, scales: {TM: 1}}
  Perona-Malik fusion: {<<: *fusion, diffusion: perona-malik}
published:
  fusion: 76.85
  Winner, chi-square [4]: 74.1
  Winner, EMD [33]: 74.3
  PDK [15]: 74.5
  Xie [31]: 76.7
published_recalls:
  fusion: {motorbikes: 77.50, bicycles: 75.56, people: 76.08, cars: 78.24}
  Winner, chi-square [4]: {motorbikes: 79.8, bicycles: 72.8, people: 71.9, cars: 72.0}
  Winner, EMD [33]: {motorbikes: 79.7, bicycles: 68.1, people: 75.3, cars: 74.1}
  PDK [15]: {motorbikes: 76.9, bicycles: 70.1, people: 72.5, cars: 78.4}
  Xie [31]: {motorbikes: 79.1, bicycles: 75.4, people: 73.9, cars: 78.2}
figures: []
