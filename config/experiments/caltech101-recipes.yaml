extends: _recipes
title: "Caltech101: classic and fast"
dataset: caltech101
max_test_per_class: 25
published:
  Zou et al.: 50.17
  VLFeat: 78.68
