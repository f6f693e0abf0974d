# The most accurate recipe without pretrained weights: Fisher vectors of shape and colour, pooled several ways.
size: 300
min_size: 160
encoding: fisher
sample: 100000
regions: [1x1, 2x2, salient, centre, salient-centre]
branches:
  - {descriptors: rootsift, zooms: [2, 1.41, 1, 0.71, 0.5, 0.35, 0.25], words: 256, components: 78}
  - {descriptors: colour, bin_size: 4, zooms: [1, 0.5, 0.25], words: 64, components: 46}
  - descriptors: opponent-sift
    bin_size: 4
    zooms: [1, 0.5, 0.25]
    fade: 3
    words: 128
    components: 78
    regions: [1x1, salient, centre, salient-centre]
  # Layout, for objects that are framed alike.
  - {descriptors: rootsift, zooms: [1.19, 0.84, 0.59, 0.42], words: 64, components: 62, regions: 4x4}
kernel: linear
weights: learn-channels
classifier: ridge
c: [10, 100, 1000]
