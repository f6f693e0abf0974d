# The design of `classic`, with fewer pixels and Gaussians. Its codes are short enough to fit without a kernel.
size: 200
min_size: 96
bin_size: 4
encoding: fisher
regions: [1x1, salient-centre]
branches:
  - descriptors: rootsift
    step: 2
    zooms: [1, 0.71, 0.5, 0.35, 0.25]
    words: 24
    components: 46
    regions: [1x1, 1x3, salient-centre]
  - {descriptors: colour, zooms: [1, 0.5], words: 16, components: 22}
  - {descriptors: opponent-sift, zooms: [1, 0.5], fade: 3, words: 18, components: 38}
vocabulary: stock
kernel: linear
weights: learn-channels
classifier: ridge
c: [1, 10, 100]
shard_size: 400
