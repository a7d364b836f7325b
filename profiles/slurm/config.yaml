executor: slurm
jobs: 200

# Give these on the command line, or set them in a copy of this profile.
# default-resources:
#   slurm_partition: main
#   slurm_account: mylab

# Short jobs travel together, and run one after another in one process.
groups:
  cluster: cluster
  correct: correct
  metacluster: metacluster
  classify: classify
  export_sample: export
  quality_figures: figures
  atlas_figures: figures
  batch_figures: figures
  evidence_figures: figures
  difference_figures: figures
  map_figures: figures
  overview_figure: figures
  gate_figures: figures
  look_figures: figures
  stability_figures: figures
  against_clusters_figures: figures
group-components:
  cluster: 24
  correct: 24
  metacluster: 25
  classify: 5
  export: 24
  figures: 8

# Only a failure that another try may mend is retried: with more memory, with more time, or as it was.
retries: 3
latency-wait: 60
# The shortest pause between two checks on the jobs.
slurm-init-seconds-before-status-checks: 10
