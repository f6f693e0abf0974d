extends: _recipes
title: "Flowers17: classic and fast"
dataset: flowers17
published:
  Hu et al.: 91.39
