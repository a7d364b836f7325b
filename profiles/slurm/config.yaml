executor: slurm
jobs: 200

# Give these on the command line, or set them in a copy of this profile.
# default-resources:
#   slurm_partition: main
#   slurm_account: mylab

# Short jobs travel together, and run one after another in one process.
groups:
  cluster: cluster
  metacluster: metacluster
  export_sample: export
group-components:
  cluster: 24
  metacluster: 25
  export: 24

# Only a failure that another try may mend is retried: with more memory, with more time, or as it was.
retries: 3
latency-wait: 60
# The shortest pause between two checks on the jobs.
slurm-init-seconds-before-status-checks: 10
