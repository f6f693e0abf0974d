# The design of `default`, with fewer pixels and Gaussians. Its codes are short enough to fit without a kernel.
size: 200
min_size: 96
encoding: fisher
regions: [1x1, 1x3, salient-centre]
branches:
  - {descriptors: rootsift, bin_size: 4, step: 2, zooms: [1, 0.71, 0.5, 0.35, 0.25], words: 24, components: 46}
  - {descriptors: colour, bin_size: 4, step: 4, zooms: [1, 0.5], words: 16, components: 22}
sample: 100000
kernel: linear
weights: learn-channels
classifier: ridge
c: [1, 10, 100]
shard_size: 400
