extends: _selection
title: "Indoor67: patch selection"
dataset: indoor67
published:
  NUAS step 2: 28.36
  DSS step 2: 29.55
  NUAS step 4: 29.33
  DSS step 4: 29.78
  NUAS step 6: 29.78
  DSS step 6: 29.78
  NUAS step 8: 28.51
  DSS step 8: 29.55
  dense interest points: 28.73
published_seconds:  # training, and one test picture
  NUAS step 2: [16014.0, 2.79]
  DSS step 2: [11210.0, 1.83]
  NUAS step 4: [3267.5, 0.65]
  DSS step 4: [2352.6, 0.52]
  NUAS step 6: [1453.1, 0.29]
  DSS step 6: [1073.7, 0.21]
  NUAS step 8: [710.29, 0.13]
  DSS step 8: [556.72, 0.11]
  dense interest points: [null, 1.82]
