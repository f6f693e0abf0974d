extends: _pretrained
title: "Flowers17: default and pretrained"
dataset: flowers17
