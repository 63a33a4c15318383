# snakemake --profile profiles/slurm, or lsqlab run CONFIG -- --profile DIR. See docs/clusters.md.
executor: slurm
jobs: 100
latency-wait: 30
show-failed-logs: true
default-resources:
  mem_mb: 2000
  runtime: 60
