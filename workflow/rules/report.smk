def of_each(trait, *paths):
    return expand(list(paths), analysis=plan.analyses_with(trait))


use rule job as report with:
    """Gather the records and figures into one page."""
    input:
        overview=rules.overview.output.overview,
        cohort=branch(
            bool(plan.cells.pooled),
            [
                rules.count_events.output.counts,
                of_cells(rules.quality.output.quality),
                of_cells(rules.populations.output.populations),
                rules.name_populations.output.names,
                of_cells(rules.embed.output.atlas),
                rules.cohort_figures.output.previews,
                *ANY_BATCH_EFFECTS,
            ],
        ),
        analyses=[
            *expand(rules.summary.output.summary, analysis=plan.analyses),
            *expand(rules.evidence.output.evidence, analysis=plan.analyses),
            *expand(rules.analysis_figures.output.previews, analysis=plan.analyses),
            *of_each("cells", rules.differences.output.differences, rules.differentiate.output.differentiation),
            *of_each("table", rules.look.output.look, rules.look_figures.output.previews),
            *of_each("stability", rules.stability.output.stability, rules.stability_figures.output.previews),
            *of_each("rivals", rules.against_clusters.output.against, rules.against_clusters_figures.output.previews),
        ],
    output:
        page="results/report.html",
    params:
        project=of_plan("report"),
