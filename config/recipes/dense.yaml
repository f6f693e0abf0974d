# Zou et al., section 4.2: dense sampling with no selection (NUAS).
size: 300
descriptors: sift
bin_size: 8
step: 2
encoding: hard
words: 1500
sample: 100000
pooling: max
kernel: linear
classifier: one-vs-one
c: [3, 10, 30]
shard_size: 700
