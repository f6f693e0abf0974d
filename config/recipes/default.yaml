# The most accurate recipe: a pretrained network's inner layers, and Fisher vectors of shape and colour, in one kernel.
# Its codes are short enough to fit without that kernel, so it takes any number of pictures.
extends: fast
size: 224
branches:
  - {descriptors: [layer-3, layer-6, layer-9, layer-12], samplers: dense, encoding: moments, regions: [1x1, centre]}
  - {descriptors: rootsift, step: 2, zooms: [1, 0.71, 0.5, 0.35, 0.25], words: 24, components: 46, regions: salient-centre}
  - {descriptors: colour, zooms: [1, 0.5], words: 16, components: 22}
  - {descriptors: opponent-sift, zooms: [1, 0.5], fade: 3, words: 18, components: 38}
c: [3, 10, 30, 100]
shard_size: 128
