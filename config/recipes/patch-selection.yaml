# Zou et al., section 3: keep the L patches of largest discriminative saliency (DSS).
extends: dense
selection: lsda
keep: [0.25, 0.5, 0.75]
lsda_dimensions: 30
lsda_neighbours: 5
lsda_alpha: 0.1
