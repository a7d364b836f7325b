use rule job as model with:
    """Train on all of an analysis's samples, and save all that predicting a new one needs."""
    input:
        pool=of_cells(rules.pool.output.pool),
        solutions=every_solution,
        correction=any_correction,
        variables=rules.join.output.variables,
    output:
        model="results/analyses/{analysis}/model.vopo",
    params:
        protocol=of_source("protocol"),
        cohort=of_source("cohort"),
        batches=of_source("correction.training"),
        outcomes=of_analysis("design.outcomes"),
        baselines=of_analysis("design.baselines"),
        classifier=of_analysis("validation.classifier"),
        trees=of_analysis("validation.trees"),
        seed=of_analysis("validation.seed"),


use rule job as holdout with:
    """Score the samples that were kept out, through the saved model."""
    input:
        model=rules.model.output.model,
        centers=lambda wildcards: corrected(source_of(wildcards).held_out),
    output:
        table="results/analyses/{analysis}/holdout.tsv",
        summary="work/analyses/{analysis}/holdout.json",
    params:
        samples=of_analysis("holdout.samples"),
        design=of_analysis("holdout.design"),
        unlabelled=of_analysis("holdout.unlabelled"),
