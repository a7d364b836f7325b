use rule job as comparison with:
    """Tabulate and draw the trials."""
    input:
        trials=trials_of_analysis,
    output:
        folder=directory("results/analyses/{analysis}/{part}comparison"),
    params:
        metric=of_analysis("design.outcomes.metric"),
        style=of_plan("style"),


rule compare:
    """Optional target: the paper's experiments on your own data."""
    input:
        of_parts(*rules.comparison.output),
