def of_chunk(chunks):
    """The numbers of the splits, permutations or resamples that one job makes."""
    return lambda wildcards: of_analysis(chunks)(wildcards)[int(wildcards.chunk)]


def every_chunk(path, chunks):
    return lambda wildcards: expand(path, chunk=range(len(of_analysis(chunks)(wildcards))), **wildcards)


use rule job as classify with:
    """Train on half of the subjects and predict the rest, for one chunk of the splits."""
    input:
        variables="work/analyses/{analysis}/variables.npz",
    output:
        predictions="work/analyses/{analysis}/splits/{chunk}.npz",
    params:
        outcomes=of_analysis("design.outcomes"),
        settings=of_analysis("validation"),
        numbers=of_chunk("split_chunks"),


use rule job as null_models with:
    """Predict on the same splits without the cells."""
    input:
        handling=only_with("cells", rules.join.output.handling),
    output:
        models="work/analyses/{analysis}/null_models.npz",
    params:
        design=of_analysis("design"),
        splits=of_analysis("validation.splits"),
        stratify=of_analysis("validation.stratify"),
        seed=of_analysis("validation.seed"),


use rule job as thin with:
    """Where the number of cells goes with the outcome, and only there, describe the samples again from equal numbers."""
    input:
        centers=centers_of_source,
        pool=of_cells(rules.pool.output.pool),
        solutions=every_solution,
        features=of_cells(rules.features.output.features),
        variables=rules.select.output.variables,
    output:
        equal="work/analyses/{analysis}/{part}thinned.npz",
    params:
        files=of_pooled_files("file.path"),
        readings=of_pooled_files("reading"),
        clustering=of_source("clustering"),
        cohort=of_source("cohort"),
        design=of_part("design"),


use rule job as equal_cells with:
    """Cross-validate again, if any part was described from equal numbers of cells."""
    input:
        thinned=of_own_parts(rules.thin.output.equal),
        variables=rules.join.output.variables,
    output:
        equal="work/analyses/{analysis}/equal_cells.npz",
    params:
        places=of_analysis("places"),
        outcomes=of_analysis("design.outcomes"),
        settings=of_analysis("validation"),


use rule job as permute with:
    """Score one chunk of the permuted outcomes."""
    input:
        equal=only_with("cells", rules.equal_cells.output.equal),
        variables="work/analyses/{analysis}/variables.npz",
    output:
        scores="work/analyses/{analysis}/permutations/{chunk}.npz",
    params:
        design=of_analysis("design"),
        quick=of_analysis("quick_validation"),
        numbers=of_chunk("permutation_chunks"),


use rule job as validation with:
    """Join the splits, and give each sample its prediction."""
    input:
        chunks=every_chunk(rules.classify.output.predictions, "split_chunks"),
    output:
        validation="work/analyses/{analysis}/validation.npz",
        table="results/analyses/{analysis}/predictions.tsv",
    params:
        design=of_analysis("design"),


use rule job as source_scores with:
    """Score each source of a joined model alone, and the model without it."""
    input:
        variables="work/analyses/{analysis}/variables.npz",
        chunks=every_chunk(rules.classify.output.predictions, "split_chunks"),
        equal=only_with("cells", rules.equal_cells.output.equal),
    output:
        scores="work/analyses/{analysis}/source_scores.json",
    params:
        design=of_analysis("design"),
        settings=of_analysis("validation"),


use rule job as summary with:
    """Reach the verdict, with its cautions."""
    input:
        validation=rules.validation.output.validation,
        null_models=rules.null_models.output.models,
        permutations=every_chunk(rules.permute.output.scores, "permutation_chunks"),
        equal=only_with("cells", rules.equal_cells.output.equal),
        batch_effects=batch_effects_of_analysis,
        qualities=of_own_parts("work/sources/{source}/quality.npz"),
        holdout=only_with("holdout", "work/analyses/{analysis}/holdout.json"),
        methods=only_with("stability", "work/analyses/{analysis}/methods.json"),
        sources=only_with("sources", rules.source_scores.output.scores),
    output:
        summary="work/analyses/{analysis}/summary.json",
    params:
        design=of_analysis("design"),
        parts=lambda wildcards: [part.design for part in plan.analyses[wildcards.analysis].parts.values()],
        tables=lambda wildcards: list(plan.analyses[wildcards.analysis].tables),
        uncorrected=uncorrected_holdout,
        notes=of_analysis("notes"),
        seed=of_analysis("validation.seed"),


use rule job as overview with:
    """List the analyses, with p-values adjusted for their number."""
    input:
        summaries=expand(rules.summary.output.summary, analysis=plan.analyses),
    output:
        overview="work/overview.json",
    params:
        names=list(plan.analyses),


use rule job as publish_summary with:
    """Write an analysis's summary for people and other tools, with any caution that the other analyses call for."""
    input:
        summary=rules.summary.output.summary,
        overview=rules.overview.output.overview,
    output:
        published="results/analyses/{analysis}/summary.json",


use rule job as publish_overview with:
    """Write the list of analyses. As a target, it brings every summary with it."""
    input:
        overview=rules.overview.output.overview,
        summaries=expand(rules.publish_summary.output.published, analysis=plan.analyses),
    output:
        table="results/overview.tsv",
