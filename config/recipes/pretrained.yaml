# The network alone, on 121 patches: the class token, mean and deviation of every second layer, with equal weights.
size: 160
network: facebook/dinov2-small
descriptors: [layer-2, layer-4, layer-6, layer-8, layer-10, layer-12]
encoding: moments
regions: [1x1, centre]
kernel: linear
weights: learn-scales
classifier: ridge
c: [3, 10, 30, 100]
