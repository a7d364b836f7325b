use rule job as provenance with:
    """Record all that a reader needs to repeat the run."""
    input:
        centers=centers_of_every_file,
    output:
        record="results/provenance.json",
    params:
        provenance=of_plan("provenance"),
