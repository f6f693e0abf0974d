scheduler: greedy
# Snakemake weighs the waiting jobs whenever one ends, and again after each span, once for each that has ended.
scheduler-subsample: 128
max-jobs-per-timespan: 6000/1m
# An artifact's path holds a hash of all that it depends on, and it is renamed into place once whole.
rerun-triggers: mtime
ignore-incomplete: true
# salbow takes a lock of its own, which a killed run cannot leave behind.
nolock: true
quiet: reason
