size: 300
min_size: 160
encoding: fisher
regions: [1x1, 2x2, 1x3, 4x4, salient, centre, salient-centre]
branches:
  - {descriptors: rootsift, bin_size: 6, step: 3, zooms: [1.41, 1, 0.71, 0.5, 0.35, 0.25, 0.18], words: 128, components: 78}
  - {descriptors: colour, bin_size: 4, step: 4, zooms: [1, 0.5, 0.25], words: 64, components: 46}
sample: 150000
kernel: linear
weights: learn-channels
classifier: ridge
c: [3, 30]
