def of_each(trait, *paths):
    return expand(list(paths), analysis=plan.analyses_with(trait))


use rule job as report with:
    """Gather the records and figures into one page."""
    input:
        overview=rules.overview.output.overview,
        cohort=[
            *of_tubes(
                rules.count_events.output.counts,
                rules.quality.output.quality,
                rules.populations.output.populations,
                rules.name_populations.output.names,
                rules.embed.output.atlas,
                rules.cohort_figures.output.previews,
            ),
            *batch_effects_of(plan.sources),
        ],
        analyses=[
            *expand(rules.summary.output.summary, analysis=plan.analyses),
            *expand(rules.evidence.output.evidence, analysis=plan.analyses),
            *expand(rules.analysis_figures.output.previews, analysis=plan.analyses, part=""),
            *of_parts(rules.analysis_figures.output.previews),
            *of_parts(rules.differentiate.output.differentiation, rules.sorting_gates.output.strategies),
            *expand(rules.explain.output.reasons, analysis=plan.analyses),
            *of_each("holdout", rules.holdout.output.reasons),
            *of_each("cells", rules.findings.output.findings),
            *of_each("table", rules.look.output.look, rules.look_figures.output.previews),
            *of_each("stability", rules.stability.output.stability, rules.stability_figures.output.previews),
            *of_each("rivals", rules.against_clusters.output.against, rules.against_clusters_figures.output.previews),
        ],
    output:
        page="results/report.html",
    params:
        project=of_plan("report"),
        style=of_plan("style"),
