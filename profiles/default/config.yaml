# Rules hand their jobs to warm workers, so Snakemake need not start a process for each.
force-use-threads: true
scheduler: greedy
# An artifact's path holds a hash of all that it depends on, and it is renamed into place once whole.
rerun-triggers: mtime
ignore-incomplete: true
# salbow takes a lock of its own, which a killed run cannot leave behind.
nolock: true
quiet: reason
