# Hu et al. (2014), section 5.3: 2 samplers x 5 descriptors x 3 divisions = 30 channels, at three scales.
size: 400
scales: {T0: 1, Tm: 2, TM: 1}
tau: 3
presmooth: 0
tolerance: 0.15
max_steps: 60
samplers: [dense, harris-laplace]
descriptors: [sift, opponent-sift, rg-sift, c-sift, rgb-sift]
bin_size: 4
step: 6
zooms: [1, 0.5]
min_contrast: 2.5
fade: 3
encoding: soft
softness: 0.05
words: 4000
sample: 100000
regions: [1x1, 2x2, 1x3]
kernel: chi2
classifier: one-vs-rest
a: [1, 2, 4, 8]
c: [10, 100, 1000]
