# Each of DINOv2's patch tokens beside its class token, averaged over regions. Needs the extra salbow[pretrained].
size: 300
descriptors: tokens
network: facebook/dinov2-small
encoding: mean
regions: [centre, 1x3]
kernel: linear
weights: learn-channels
classifier: ridge
c: [3, 10, 30, 100]
