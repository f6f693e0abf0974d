# Zou et al., Tables 1 to 3. The random control keeps as many patches as DSS chose to.
recipes:
  NUAS step 2: {extends: dense, step: 2}
  DSS step 2: {extends: patch-selection, step: 2}
  random step 2: {extends: patch-selection, step: 2, selection: random}
  NUAS step 4: {extends: dense, step: 4}
  DSS step 4: {extends: patch-selection, step: 4}
  random step 4: {extends: patch-selection, step: 4, selection: random}
  NUAS step 6: {extends: dense, step: 6}
  DSS step 6: {extends: patch-selection, step: 6}
  random step 6: {extends: patch-selection, step: 6, selection: random}
  NUAS step 8: {extends: dense, step: 8}
  DSS step 8: {extends: patch-selection, step: 8}
  random step 8: {extends: patch-selection, step: 8, selection: random}
  spread quarter step 2: {extends: dense, step: 2, selection: spread, keep: 0.25}
  random quarter step 2: {extends: dense, step: 2, selection: random, keep: 0.25}
  spread quarter step 4: {extends: dense, step: 4, selection: spread, keep: 0.25}
  random quarter step 4: {extends: dense, step: 4, selection: random, keep: 0.25}
  dense interest points: {extends: dense, samplers: dense-interest}
claims:
  - {says: DSS beats keeping every patch at step 2, better: DSS step 2, than: NUAS step 2}
  - {says: DSS beats keeping every patch at step 4, better: DSS step 4, than: NUAS step 4}
  - {says: DSS beats keeping every patch at step 6, better: DSS step 6, than: NUAS step 6}
  - {says: DSS beats keeping every patch at step 8, better: DSS step 8, than: NUAS step 8}
  - {says: DSS beats a random choice at step 2, better: DSS step 2, than: random step 2}
  - {says: DSS beats a random choice at step 4, better: DSS step 4, than: random step 4}
  - {says: DSS beats a random choice at step 6, better: DSS step 6, than: random step 6}
  - {says: DSS beats a random choice at step 8, better: DSS step 8, than: random step 8}
  - {says: DSS beats dense interest points, better: DSS step 2, than: dense interest points}
  - says: A spread quarter beats a random quarter at step 2
    better: spread quarter step 2
    than: random quarter step 2
  - says: A spread quarter beats keeping every patch at step 2
    better: spread quarter step 2
    than: NUAS step 2
  - says: A spread quarter beats a random quarter at step 4
    better: spread quarter step 4
    than: random quarter step 4
  - says: A spread quarter beats keeping every patch at step 4
    better: spread quarter step 4
    than: NUAS step 4
