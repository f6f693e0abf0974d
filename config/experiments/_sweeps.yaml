# Zou et al., Figures 5 to 7. The paper's text gives no numbers for them.
recipes:
  8 by 2: {extends: dense, bin_size: 8, step: 2}
  8 by 4: {extends: dense, bin_size: 8, step: 4}
  8 by 6: {extends: dense, bin_size: 8, step: 6}
  8 by 8: {extends: dense, bin_size: 8, step: 8}
  8 by 10: {extends: dense, bin_size: 8, step: 10}
  8 by 12: {extends: dense, bin_size: 8, step: 12}
  8 by 14: {extends: dense, bin_size: 8, step: 14}
  8 by 16: {extends: dense, bin_size: 8, step: 16}
  16 by 2: {extends: dense, bin_size: 16, step: 2}
  16 by 4: {extends: dense, bin_size: 16, step: 4}
  16 by 6: {extends: dense, bin_size: 16, step: 6}
  16 by 8: {extends: dense, bin_size: 16, step: 8}
  16 by 10: {extends: dense, bin_size: 16, step: 10}
  16 by 12: {extends: dense, bin_size: 16, step: 12}
  16 by 14: {extends: dense, bin_size: 16, step: 14}
  16 by 16: {extends: dense, bin_size: 16, step: 16}
  16 by 18: {extends: dense, bin_size: 16, step: 18}
  16 by 20: {extends: dense, bin_size: 16, step: 20}
  4 by 4: {extends: dense, bin_size: 4, step: 4}
  6 by 6: {extends: dense, bin_size: 6, step: 6}
  10 by 10: {extends: dense, bin_size: 10, step: 10}
  12 by 12: {extends: dense, bin_size: 12, step: 12}
  14 by 14: {extends: dense, bin_size: 14, step: 14}
sweeps:
  - title: Patch size 8 (Figure 5)
    axis: step, px
    points:
      2: 8 by 2
      4: 8 by 4
      6: 8 by 6
      8: 8 by 8
      10: 8 by 10
      12: 8 by 12
      14: 8 by 14
      16: 8 by 16
  - title: Patch size 16 (Figure 6)
    axis: step, px
    points:
      2: 16 by 2
      4: 16 by 4
      6: 16 by 6
      8: 16 by 8
      10: 16 by 10
      12: 16 by 12
      14: 16 by 14
      16: 16 by 16
      18: 16 by 18
      20: 16 by 20
  - title: Patch size equal to the step (Figure 7)
    axis: step, px
    points:
      4: 4 by 4
      6: 6 by 6
      8: 8 by 8
      10: 10 by 10
      12: 12 by 12
      14: 14 by 14
      16: 16 by 16
claims:
  - {says: "With patch size 8, step 2 beats step 4", better: 8 by 2, than: 8 by 4}
  - {says: "With patch size 16, step 2 beats step 4", better: 16 by 2, than: 16 by 4}
