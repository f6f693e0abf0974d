# Both papers together, so that every stage runs.
extends: multiscale
selection: lsda
keep: [0.5, 0.75]
