extends: _selection
title: "Scene15: patch selection"
dataset: scene15
published:
  NUAS step 2: 73.65
  DSS step 2: 74.36
  NUAS step 4: 73.23
  DSS step 4: 74.18
  NUAS step 6: 73.85
  DSS step 6: 73.97
  NUAS step 8: 72.88
  DSS step 8: 73.07
  dense interest points: 73.84
published_seconds:  # training, and one test picture
  NUAS step 2: [2840.0, 1.93]
  DSS step 2: [2305.2, 1.65]
  NUAS step 4: [717.44, 0.47]
  DSS step 4: [565.86, 0.44]
  NUAS step 6: [313.45, 0.21]
  DSS step 6: [259.13, 0.17]
  NUAS step 8: [287.04, 0.12]
  DSS step 8: [153.05, 0.11]
  dense interest points: [null, 1.46]
