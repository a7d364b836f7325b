def features_of_way(wildcards):
    method = plan.analyses[wildcards.analysis].ways[wildcards.way]
    return expand(rules.other_features.output, method=method) if method else of_cells(rules.features.output.features)


def trials_of_analysis(wildcards):
    return expand(rules.trials.output, way=plan.analyses[wildcards.analysis].ways, **wildcards)


use rule job as other_features with:
    """Repeat the metaclustering with another clusterer."""
    input:
        settings="work/settings/metaclustering.json",
        cohort="work/settings/cohort.json",
        pool=of_cells(rules.pool.output.pool),
    output:
        features="work/features_by/{method}.npz",


use rule job as trials with:
    """Answer an analysis's question 100 times in one of the ways that the paper compares."""
    input:
        settings="work/settings/analyses/{analysis}/ways/{way}.json",
        analysis_settings="work/settings/analyses/{analysis}/analysis.json",
        cohort="work/settings/cohort.json",
        features=features_of_way,
    output:
        scores="work/analyses/{analysis}/trials/{way}.json",


use rule job as comparison with:
    """Tabulate and draw the trials."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        trials=trials_of_analysis,
    output:
        folder=directory("results/analyses/{analysis}/comparison"),


rule compare:
    """Optional target: the paper's experiments on your own data."""
    input:
        expand(rules.comparison.output, analysis=plan.analyses_with("cells")),
