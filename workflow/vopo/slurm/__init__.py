"""Running jobs on a SLURM cluster: what to ask for, how a submission ended, and whether to try it again."""
