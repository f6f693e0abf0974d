extends: _selection
title: "MSRCv2: patch selection"
dataset: msrcv2
published:
  NUAS step 2: 82.47
  DSS step 2: 83.95
  NUAS step 4: 84.44
  DSS step 4: 86.42
  NUAS step 6: 78.52
  DSS step 6: 81.98
  NUAS step 8: 80.99
  DSS step 8: 84.69
  dense interest points: 85.43
published_seconds:  # training, and one test picture
  NUAS step 2: [209.93, 1.62]
  DSS step 2: [111.57, 0.81]
  NUAS step 4: [56.89, 0.42]
  DSS step 4: [31.22, 0.23]
  NUAS step 6: [27.24, 0.19]
  DSS step 6: [12.55, 0.09]
  NUAS step 8: [13.52, 0.11]
  DSS step 8: [7.25, 0.05]
  dense interest points: [null, 1.71]
