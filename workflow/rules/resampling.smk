def table_of_analysis(wildcards):
    if wildcards.analysis in plan.analyses_with("table"):
        return rules.gated_table.output.table.format(**wildcards)
    return of_cells(rules.populations_as_table.output.table)(wildcards)


def way_of_trial(wildcards):
    return of_part("ways")(wildcards)[wildcards.way]


def features_of_way(wildcards):
    method = way_of_trial(wildcards).clusterer
    maker = rules.other_features if method else rules.features
    return in_source(maker.output.features, source_name(wildcards), method=method)


def trials_of_analysis(wildcards):
    return expand(rules.trials.output, way=of_part("ways")(wildcards), **wildcards)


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
        features="work/sources/{source}/features_by/{method}.npz",
    params:
        metaclustering=of_source("metaclustering"),
        solutions=of_source("solutions"),
        state=of_source("cohort.state"),


use rule job as trials with:
    """Answer an analysis's question 100 times in one of the ways that the paper compares."""
    input:
        features=features_of_way,
    output:
        scores="work/analyses/{analysis}/{part}trials/{way}.json",
    params:
        approach=way_of_trial,
        cohort=of_source("cohort"),
        samples=of_part("design.samples"),
        baselines=of_part("design.baselines"),
        outcomes=of_part("design.outcomes"),
        stratify=of_analysis("validation.stratify"),
        seed=of_analysis("validation.seed"),
