executor: slurm
jobs: 100
retries: 2  # each with twice the memory and time
latency-wait: 60
# These two let a cluster without accounting work. If yours needs an account, see docs/cluster.md.
slurm-status-command: squeue
slurm-no-account: true
slurm-init-seconds-before-status-checks: 7
# Short neighbouring jobs share a submission.
groups: {saliency: filtering, lambda: filtering, diffusion: filtering}
