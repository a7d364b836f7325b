# Snakemake applies this profile to every run, on a cluster too.

# vopo's receipts decide what is run again, and its lease keeps runs apart, so Snakemake needs no records of its own.
rerun-triggers: [mtime]
drop-metadata: true
ignore-incomplete: true
nolock: true
# A job's files appear whole or not at all, so a failure leaves nothing to clean up.
keep-incomplete: true
# The default scheduler solves a linear program after every job, which takes longer than most of the jobs.
scheduler: greedy
