extends: _sweeps
title: "Indoor67: redundancy in dense sampling"
dataset: indoor67
