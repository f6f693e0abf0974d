extends: _sweeps
title: "Scene15: redundancy in dense sampling"
dataset: scene15
