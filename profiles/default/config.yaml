scheduler: greedy
# Snakemake looks at every waiting job again after each span, once for each job that has ended.
max-jobs-per-timespan: 1000/10s
# An artifact's path holds a hash of all that it depends on, and it is renamed into place once whole.
rerun-triggers: mtime
ignore-incomplete: true
# salbow takes a lock of its own, which a killed run cannot leave behind.
nolock: true
quiet: reason
