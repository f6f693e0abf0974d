extends: _selection
title: "Caltech101: patch selection"
dataset: caltech101
published:
  NUAS step 2: 47.53
  DSS step 2: 49.03
  NUAS step 4: 50.17
  DSS step 4: 50.17
  NUAS step 6: 47.57
  DSS step 6: 48.22
  NUAS step 8: 46.37
  DSS step 8: 47.06
  dense interest points: 48.82
published_seconds:  # training, and one test picture
  NUAS step 2: [6539.1, 2.36]
  DSS step 2: [4713.5, 1.99]
  NUAS step 4: [1979.4, 0.76]
  DSS step 4: [1585.6, 0.49]
  NUAS step 6: [695.64, 0.28]
  DSS step 6: [589.73, 0.2]
  NUAS step 8: [428.77, 0.16]
  DSS step 8: [339.55, 0.12]
  dense interest points: [null, 1.83]
