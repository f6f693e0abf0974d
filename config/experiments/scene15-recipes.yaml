extends: _recipes
title: "Scene15: classic and fast"
dataset: scene15
published:
  Zou et al.: 74.36
