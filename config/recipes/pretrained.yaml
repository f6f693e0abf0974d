size: 300
descriptors: tokens
encoding: mean
regions: [1x1, centre]
kernel: linear
weights: learn-channels
classifier: streamed-ridge
c: [1, 10, 100]
