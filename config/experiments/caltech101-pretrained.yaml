extends: _pretrained
title: "Caltech101: default and pretrained"
dataset: caltech101
max_test_per_class: 25
