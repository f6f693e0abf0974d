extends: _sweeps
title: "Caltech101: redundancy in dense sampling"
dataset: caltech101
