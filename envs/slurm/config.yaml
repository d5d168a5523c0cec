# snakemake --profile envs/slurm paper
# Everything that depends on your cluster is in this file. docs/cluster.md explains it.
executor: slurm
jobs: 100
local-cores: 2       # for downloads and seconds-long jobs, which stay on the submitting host
latency-wait: 120    # seconds for an output to appear on a network file system
retries: 2           # each retry doubles the memory and the time
keep-going: true
max-threads: 4       # the most cores that a job asks for
# squeue needs no accounting database, but forgets a job MinJobAge seconds after its end, and the
# executor waits up to 180 s between checks. It turns to sacct where MinJobAge is under three
# times the pause below, so keep that above 60; with `sacct` here, 10 is safe and quicker.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 65

resources:
  longest_runtime: 1440   # the most minutes that a job asks for: your partition's limit

# default-resources:
#   slurm_account: my_account
#   slurm_partition: cpu

# The rules that can use a GPU. For `sbatch --gpus=1`, write `gpu: 1` in place of `gres`.
# set-resources:
#   classify: &gpu {gres: "'gpu:1'", slurm_partition: gpu}
#   train_baseline: *gpu
#   fit_part: *gpu
#   search_graphsap: *gpu
#   search_leg: *gpu
#   train_graphsap: *gpu
#   encode_papers: *gpu
#   user_graph: *gpu      # only for `text` columns
#   auto: *gpu
#   predict: *gpu
