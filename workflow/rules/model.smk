use rule job as model with:
    """Train on all of an analysis's samples, and save all that predicting a new one needs."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        cohort="work/settings/cohort.json",
        protocol="work/settings/protocol.json",
        pool=of_cells(rules.pool.output.pool),
        solutions=every_solution,
        variables=rules.select.output.variables,
    output:
        model="results/analyses/{analysis}/model.vopo",


use rule job as holdout with:
    """Score the samples that were kept out, through the saved model."""
    input:
        settings="work/settings/analyses/{analysis}/holdout.json",
        model=rules.model.output.model,
        centers=expand(rules.cluster.output, sample=plan.cells.held_out),
    output:
        table="results/analyses/{analysis}/holdout.tsv",
        summary="work/analyses/{analysis}/holdout.json",
