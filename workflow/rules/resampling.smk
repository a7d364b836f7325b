def table_of_analysis(wildcards):
    is_gated = wildcards.analysis in plan.analyses_with("table")
    return rules.gated_table.output.table.format(**wildcards) if is_gated else rules.populations_as_table.output.table


def way_of_trial(wildcards):
    return plan.analyses[wildcards.analysis].ways[wildcards.way]


def features_of_way(wildcards):
    method = way_of_trial(wildcards).clusterer
    return expand(rules.other_features.output, method=method) if method else of_cells(rules.features.output.features)


def trials_of_analysis(wildcards):
    return expand(rules.trials.output, way=plan.analyses[wildcards.analysis].ways, **wildcards)


use rule job as bootstrap with:
    """Fit the five methods to one chunk of the resamples of subjects."""
    input:
        table=table_of_analysis,
    output:
        resamples="work/analyses/{analysis}/resamples/{chunk}.npz",
    params:
        samples=of_analysis("design.samples"),
        baselines=of_analysis("design.baselines"),
        outcomes=of_analysis("design.outcomes"),
        seed=of_analysis("validation.seed"),
        numbers=of_chunk("bootstrap_chunks"),


bootstrap_chunks = every_chunk(rules.bootstrap.output.resamples, "bootstrap_chunks")


use rule job as other_features with:
    """Repeat the metaclustering with another clusterer."""
    input:
        pool=of_cells(rules.pool.output.pool),
    output:
        features="work/features_by/{method}.npz",
    params:
        metaclustering=of_plan("cells.metaclustering"),
        solutions=of_plan("cells.solutions"),
        state=of_plan("cells.cohort.state"),


use rule job as trials with:
    """Answer an analysis's question 100 times in one of the ways that the paper compares."""
    input:
        features=features_of_way,
    output:
        scores="work/analyses/{analysis}/trials/{way}.json",
    params:
        approach=way_of_trial,
        cohort=of_plan("cells.cohort"),
        samples=of_analysis("design.samples"),
        baselines=of_analysis("design.baselines"),
        outcomes=of_analysis("design.outcomes"),
        stratify=of_analysis("validation.stratify"),
        seed=of_analysis("validation.seed"),
