# A folder of results has one owner. Where several jobs share its drawing, each draws a part in work/.


def drawings_of_analysis(output):
    def parts(wildcards):
        drawing = [] if wildcards.part else [rules.evidence_figures, rules.overview_figure]
        if wildcards.part in plan.analyses[wildcards.analysis].parts:
            drawing += [rules.difference_figures, rules.map_figures, rules.gate_figures]
        return [getattr(each.output, output).format(**wildcards) for each in drawing]

    return parts


use rule job as quality_figures with:
    """Draw each sample's number of cells, its clean-up and its markers."""
    input:
        counts=rules.count_events.output.counts,
        centers=centers_of_tube,
        quality=of_cells(rules.quality.output.quality),
    output:
        folder=directory("work/sources/{source}/figures/quality"),
        previews="work/sources/{source}/figures/quality.json",
    params:
        cohort=of_source("cohort"),
        groupings=of_source("batch_comparison.groupings"),
        style=of_plan("style"),


use rule job as atlas_figures with:
    """Draw the atlas and the populations, without outcomes."""
    input:
        populations=of_cells(rules.populations.output.populations),
        names=of_cells(rules.name_populations.output.names),
        atlas=of_cells(rules.embed.output.atlas),
    output:
        folder=directory("work/sources/{source}/figures/atlas"),
        previews="work/sources/{source}/figures/atlas.json",
    params:
        style=of_plan("style"),


use rule job as batch_figures with:
    """Draw the markers in each batch, before any correction and after."""
    input:
        effects=of_cells(rules.batch_effects.output.effects),
    output:
        folder=directory("work/sources/{source}/figures/batches"),
        previews="work/sources/{source}/figures/batches.json",
    params:
        style=of_plan("style"),


def drawings_of_cohort(output):
    def parts(wildcards):
        drawing = [rules.quality_figures, rules.atlas_figures]
        if source_of(wildcards).batch_comparison.groupings:
            drawing.append(rules.batch_figures)
        return [in_source(getattr(each.output, output), source_name(wildcards)) for each in drawing]

    return parts


use rule job as cohort_figures with:
    """Gather the figures that all analyses of the FCS files share."""
    input:
        parts=drawings_of_cohort("folder"),
        part_previews=drawings_of_cohort("previews"),
    output:
        folder=directory("results/{tube}figures"),
        previews="work/{tube}figures.previews.json",


use rule job as evidence with:
    """Work out the charts of an analysis's predictions, as its type of outcome describes them."""
    input:
        validation=rules.validation.output.validation,
        summary=rules.summary.output.summary,
        calibrated=only_with("classes", rules.calibrate.output.calibrated),
    output:
        evidence="work/analyses/{analysis}/evidence.json",
    params:
        design=of_analysis("design"),
        seed=of_analysis("validation.seed"),


use rule job as evidence_figures with:
    """Draw the predictions, the permutations and the null models."""
    input:
        evidence=rules.evidence.output.evidence,
        summary=rules.summary.output.summary,
    output:
        folder=directory("work/analyses/{analysis}/figures/evidence"),
        previews="work/analyses/{analysis}/figures/evidence.json",
    params:
        design=of_analysis("design"),
        style=of_plan("style"),


use rule job as difference_figures with:
    """Draw how the samples and their populations differ with the outcome."""
    input:
        populations=of_cells(rules.populations.output.populations),
        findings=rules.findings.output.findings,
        quality=of_cells(rules.quality.output.quality),
    output:
        folder=directory("work/analyses/{analysis}/{part}figures/differences"),
        previews="work/analyses/{analysis}/{part}figures/differences.json",
    params:
        label=of_part("label"),
        design=of_part("design"),
        style=of_plan("style"),


use rule job as map_figures with:
    """Draw the outcome and the differences among the atlas's cells."""
    input:
        populations=of_cells(rules.populations.output.populations),
        atlas=of_cells(rules.embed.output.atlas),
        findings=rules.findings.output.findings,
        differentiation=rules.differentiate.output.differentiation,
    output:
        folder=directory("work/analyses/{analysis}/{part}figures/maps"),
        previews="work/analyses/{analysis}/{part}figures/maps.json",
    params:
        label=of_part("label"),
        design=of_part("design"),
        style=of_plan("style"),


use rule job as overview_figure with:
    """Draw an analysis in one figure."""
    input:
        evidence=rules.evidence.output.evidence,
        summary=rules.summary.output.summary,
        findings=only_with("cells", rules.findings.output.findings),
        populations=of_own_parts(rules.populations.output.populations),
        names=of_own_parts(rules.name_populations.output.names),
        atlases=of_own_parts(rules.embed.output.atlas),
        differentiations=of_own_parts(rules.differentiate.output.differentiation),
    output:
        folder=directory("work/analyses/{analysis}/figures/overview"),
        previews="work/analyses/{analysis}/figures/overview.json",
    params:
        design=of_analysis("design"),
        part_designs=lambda wildcards: {part.label: part.design for part in of_analysis("parts")(wildcards).values()},
        style=of_plan("style"),


use rule job as analysis_figures with:
    """Gather one analysis's figures."""
    input:
        parts=drawings_of_analysis("folder"),
        part_previews=drawings_of_analysis("previews"),
    output:
        folder=directory("results/analyses/{analysis}/{part}figures"),
        previews="work/analyses/{analysis}/{part}figures.previews.json",


use rule job as look_figures with:
    """Draw the first look at a gated table."""
    input:
        look=rules.look.output.look,
        heat_map=rules.look.output.heat_map,
    output:
        folder=directory("results/analyses/{analysis}/look"),
        previews="work/analyses/{analysis}/look.previews.json",
    params:
        outcomes=of_analysis("design.outcomes"),
        style=of_plan("style"),


use rule job as stability_figures with:
    """Draw the five-method comparison."""
    input:
        stability=rules.stability.output.stability,
    output:
        folder=directory("results/analyses/{analysis}/stability"),
        previews="work/analyses/{analysis}/stability.previews.json",
    params:
        outcome=of_analysis("design.outcome"),
        style=of_plan("style"),


use rule job as against_clusters_figures with:
    """Draw a gated table against the clusters."""
    input:
        against=rules.against_clusters.output.against,
    output:
        folder=directory("results/analyses/{analysis}/against_clusters"),
        previews="work/analyses/{analysis}/against_clusters.previews.json",
    params:
        style=of_plan("style"),
