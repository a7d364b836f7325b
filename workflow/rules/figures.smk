use rule job as quality with:
    """Compare the samples with each other, without their outcomes."""
    input:
        pool=of_cells(rules.pool.output.pool),
        features=of_cells(rules.features.output.features),
    output:
        quality="work/quality.npz",


use rule job as cohort_figures with:
    """Draw what all analyses of the FCS files share."""
    input:
        cohort="work/settings/cohort.json",
        files="work/settings/files.json",
        centers=expand(rules.cluster.output, sample=plan.files),
        quality=rules.quality.output.quality,
        populations=rules.populations.output.populations,
        names=rules.name_populations.output.names,
        atlas=of_cells(rules.embed.output.atlas),
    output:
        folder=directory("results/figures"),


use rule job as analysis_figures with:
    """Draw one analysis."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        summary=rules.summary.output.summary,
        validation=rules.classify.output.validation,
        permutations=rules.summary.output.permutations,
        cohort=only_with("cells", "work/settings/cohort.json"),
        quality=only_with("cells", rules.quality.output.quality),
        populations=only_with("cells", rules.populations.output.populations),
        names=only_with("cells", rules.name_populations.output.names),
        gates=only_with("cells", rules.populations.output.gates),
        atlas=only_with("cells", of_cells(rules.embed.output.atlas)),
        differences=only_with("cells", rules.differences.output.differences),
        differentiation=only_with("cells", rules.differentiate.output.differentiation),
    output:
        folder=directory("results/analyses/{analysis}/figures"),
