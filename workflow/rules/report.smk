use rule job as report with:
    """Gather everything into one page. Its sections find the files of `cohort` and `analyses` by their last name."""
    input:
        project="work/settings/report.json",
        record=rules.provenance.output.record,
        overview=rules.overview.output.overview,
        cohort=branch(
            bool(plan.cells.pooled),
            [
                "work/settings/cohort.json",
                rules.quality.output.quality,
                rules.populations.output.populations,
                rules.name_populations.output.names,
                of_cells(rules.embed.output.atlas),
                rules.cohort_figures.output.folder,
            ],
        ),
        analyses=[
            *expand("work/settings/analyses/{analysis}/analysis.json", analysis=plan.analyses),
            *expand(rules.summary.output.summary, analysis=plan.analyses),
            *expand(rules.classify.output.validation, analysis=plan.analyses),
            *expand(rules.analysis_figures.output.folder, analysis=plan.analyses),
            *expand(rules.differences.output.differences, analysis=plan.analyses_with("cells")),
            *expand(rules.differentiate.output.differentiation, analysis=plan.analyses_with("cells")),
            *expand([rules.look.input.table, rules.look.output.folder], analysis=plan.analyses_with("table")),
            *expand(rules.stability.output.folder, analysis=plan.analyses_with("stability")),
            *expand(rules.against_clusters.output.folder, analysis=plan.analyses_with("rivals")),
        ],
    output:
        page="results/report.html",
