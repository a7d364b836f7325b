def permutation_chunks(wildcards):
    return expand(rules.permute.output, chunk=range(plan.analyses[wildcards.analysis].chunks), **wildcards)


use rule job as select with:
    """Take an analysis's samples, and each solution's best metaclusters by Laplacian score."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        cohort="work/settings/cohort.json",
        features=of_cells(rules.features.output.features),
    output:
        variables="work/analyses/{analysis}/variables.npz",
    wildcard_constraints:
        analysis=analyses_with("cells"),


use rule job as table_variables with:
    """Take an analysis's samples from its gated table."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        table="work/settings/analyses/{analysis}/table.npz",
    output:
        variables="work/analyses/{analysis}/variables.npz",
    wildcard_constraints:
        analysis=analyses_with("table"),


use rule job as classify with:
    """Train on half of the subjects and predict the rest, many times; then the same without the cells."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        variables="work/analyses/{analysis}/variables.npz",
    output:
        validation="work/analyses/{analysis}/validation.npz",
        baselines="work/analyses/{analysis}/baselines.json",


use rule job as permute with:
    """Score one chunk of the permuted outcomes."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        variables="work/analyses/{analysis}/variables.npz",
    output:
        scores="work/analyses/{analysis}/permutations/{chunk}.npz",


use rule job as summary with:
    """Reach the verdict."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        validation=rules.classify.output.validation,
        baselines=rules.classify.output.baselines,
        chunks=permutation_chunks,
        holdout=only_with("holdout", "work/analyses/{analysis}/holdout.json"),
        methods=only_with("stability", "work/analyses/{analysis}/methods.json"),
    output:
        summary="results/analyses/{analysis}/summary.json",
        predictions="results/analyses/{analysis}/predictions.tsv",
        permutations="work/analyses/{analysis}/permutations.tsv",


use rule job as overview with:
    """List the analyses, with p-values adjusted for their number."""
    input:
        names="work/settings/analyses.json",
        summaries=expand(rules.summary.output.summary, analysis=plan.analyses),
    output:
        table="results/overview.tsv",
        overview="work/overview.json",
