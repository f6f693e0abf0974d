extends: _pretrained
title: "Scene15: default and pretrained"
dataset: scene15
