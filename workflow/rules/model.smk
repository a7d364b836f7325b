def holdout_centers(wildcards):
    keys = {file.sample: key for key, file in plan.files.items()}
    return corrected([keys[sample] for sample in plan.analyses[wildcards.analysis].holdout.samples])


use rule job as freeze with:
    """Gather what turns a new file into one part's variables, without any cell of the cohort."""
    input:
        pool=of_cells(rules.pool.output.pool),
        solutions=every_solution,
        populations=of_cells(rules.populations.output.populations),
        correction=any_correction,
        variables=rules.select.output.variables,
    output:
        frozen="work/analyses/{analysis}/{part}frozen.json",
    params:
        protocol=of_source("protocol"),
        cohort=of_source("cohort"),
        batches=of_source("correction.training"),
        samples=of_part("design.used_samples"),


use rule job as drivers with:
    """Group an analysis's variables under the names of populations and of tables' columns, and measure those."""
    input:
        variables="work/analyses/{analysis}/variables.npz",
        populations=of_own_parts(rules.populations.output.populations),
        names=of_own_parts(rules.name_populations.output.names),
    output:
        drivers="work/analyses/{analysis}/drivers.npz",
    params:
        places=of_analysis("places"),
        baselines=of_analysis("part_baselines"),
        tables=of_analysis("table_plans"),


use rule job as calibrate with:
    """Find how far the model's probabilities can be believed, by tenfold cross-validation."""
    input:
        variables="work/analyses/{analysis}/variables.npz",
    output:
        calibrated="work/analyses/{analysis}/calibrated.npz",
    params:
        design=of_analysis("design"),
        classifier=of_analysis("validation.classifier"),
        trees=of_analysis("validation.trees"),
        seed=of_analysis("validation.seed"),


# Where the estimator cannot be saved, the holdout's job trains it too.
TRAINING_INPUTS = {
    "variables": "work/analyses/{analysis}/variables.npz",
    "frozen": of_own_parts(rules.freeze.output.frozen),
    "drivers": rules.drivers.output.drivers,
    "calibrated": only_with("classes", rules.calibrate.output.calibrated),
}


use rule job as model with:
    """Train on all of an analysis's samples, and save all that predicting a new one needs."""
    input:
        **TRAINING_INPUTS,
    output:
        model="results/analyses/{analysis}/model.vopo",
    params:
        training=of_analysis("training"),


use rule job as holdout with:
    """Score the samples that were kept out, through the model."""
    input:
        **TRAINING_INPUTS,
        saved=only_with("model", rules.model.output.model),
        centers=holdout_centers,
    output:
        table="results/analyses/{analysis}/holdout.tsv",
        summary="work/analyses/{analysis}/holdout.json",
        reasons="work/analyses/{analysis}/holdout_reasons.json",
    params:
        training=of_analysis("training"),
        holdout=of_analysis("holdout"),


use rule job as explain with:
    """Say why each sample got its cross-validated prediction."""
    input:
        variables="work/analyses/{analysis}/variables.npz",
        validation=rules.validation.output.validation,
        drivers=rules.drivers.output.drivers,
        holdout=only_with("holdout", rules.holdout.output.reasons),
    output:
        reasons="work/analyses/{analysis}/reasons.json",
        table="results/analyses/{analysis}/why.tsv",
    params:
        outcomes=of_analysis("design.outcomes"),
        settings=of_analysis("validation"),
