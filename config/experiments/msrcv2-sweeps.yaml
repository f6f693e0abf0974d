extends: _sweeps
title: "MSRCv2: redundancy in dense sampling"
dataset: msrcv2
