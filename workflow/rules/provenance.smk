use rule job as provenance with:
    """Record all that a reader needs to repeat the run."""
    input:
        centers=expand(rules.cluster.output, sample=plan.files),
    output:
        record="results/provenance.json",
    params:
        provenance=of_plan("provenance"),
