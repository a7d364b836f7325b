use rule job as count_events with:
    """Gather what became of each file's events."""
    input:
        centers=centers_of_every_file,
    output:
        counts="work/event_counts.npz",
    params:
        samples=lambda wildcards: [file.sample for file in plan.files.values()],


use rule job as publish_counts with:
    """Write the counts for people. It is a job apart, so that losing this table reruns nothing else."""
    input:
        counts=rules.count_events.output.counts,
    output:
        table="results/cells.tsv",


use rule job as quality with:
    """Compare the samples with each other, without their outcomes."""
    input:
        pool=rules.pool.output.pool,
        features=rules.features.output.features,
    output:
        quality="work/sources/{source}/quality.npz",
