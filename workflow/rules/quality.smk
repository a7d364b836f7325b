use rule job as count_events with:
    """Gather what became of each file's events."""
    input:
        centers=centers_of_every_file,
    output:
        counts="work/event_counts.npz",
        table="results/cells.tsv",
    params:
        samples=lambda wildcards: [file.sample for file in plan.files.values()],


use rule job as quality with:
    """Compare the samples with each other, without their outcomes."""
    input:
        pool=rules.pool.output.pool,
        features=rules.features.output.features,
    output:
        quality="work/sources/{source}/quality.npz",
