use rule job as count_events with:
    """Gather what became of each file's events."""
    input:
        centers=centers_of_tube,
    output:
        counts="work/sources/{source}/event_counts.npz",
    params:
        samples=lambda wildcards: [plan.files[key].sample for key in source_of(wildcards).keys],


use rule job as publish_counts with:
    """Write the counts for people. It is a job apart, so that losing this table reruns nothing else."""
    input:
        counts=of_tubes(rules.count_events.output.counts),
    output:
        table="results/cells.tsv",
    params:
        tubes=list(plan.sources),


use rule job as quality with:
    """Compare the samples with each other, without their outcomes."""
    input:
        pool=rules.pool.output.pool,
        features=rules.features.output.features,
    output:
        quality="work/sources/{source}/quality.npz",
    params:
        samples=of_source("cohort.samples"),
