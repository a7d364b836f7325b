from vopo.project.facts import facts_of

EXPORTS = plan.populations.exports


def of_export(setting):
    return lambda wildcards: attrgetter(setting)(plan.files[EXPORTS[wildcards.sample]])


def exported_samples(source):
    return {export: plan.files[key].sample for export, key in EXPORTS.items() if plan.files[key].source == source}


def every_export(format):
    path = rules.export_sample.output.exported
    return [in_source(path, plan.files[key].source, format=format, sample=export) for export, key in EXPORTS.items()]


def scores_in_exports(wildcards):
    """The differentiation scores of this tube's cells, by the name of their channel."""
    scores = {}
    for analysis, part in plan.parts_of(source_name(wildcards)):
        name = "_".join([analysis, *Path(part).parts[1:]])
        scores[name] = rules.differentiate.output.differentiation.format(analysis=analysis, part=part)
    return scores


def names_in_export(wildcards):
    return [of_cells(rules.name_populations.output.names)(wildcards)] if wildcards.format == "h5ad" else []


def facts_in_export(wildcards):
    sample = plan.files[EXPORTS[wildcards.sample]].sample
    return facts_of(plan.workbook.tubes[source_name(wildcards)].facts, [sample]) if wildcards.format == "h5ad" else {}


def facts_in_atlas(wildcards):
    return facts_of(plan.workbook.tubes[source_name(wildcards)].facts, source_of(wildcards).cohort.samples)


use rule job as workbook with:
    """Write every sample's counts, percentages and medians, and any gated tables, as one workbook."""
    input:
        censuses=[path for source in plan.sources for path in censuses_of(source)],
        populations=of_tubes(rules.populations.output.populations),
        names=of_tubes(rules.name_populations.output.names),
    output:
        workbook="results/statistics.xlsx",
    params:
        tubes=lambda wildcards: list(plan.workbook.tubes.values()),
        tables=of_plan("workbook.tables"),


use rule job as export_sample with:
    """Write one sample's cells with their types, populations and differentiation scores."""
    input:
        centers=lambda wildcards: corrected([EXPORTS[wildcards.sample]]),
        correction=any_correction,
        pool=of_cells(rules.pool.output.pool),
        solutions=every_solution,
        populations=of_cells(rules.populations.output.populations),
        names=names_in_export,
        differentiations=lambda wildcards: list(scores_in_exports(wildcards).values()),
    output:
        exported="results/{tube}exports/{format}/{sample}.{format}",
    wildcard_constraints:
        format="fcs|h5ad",
    params:
        sample_name=of_export("sample"),
        file=of_export("file"),
        reading=of_export("reading"),
        batch=lambda wildcards: batch_of_file(EXPORTS[wildcards.sample]),
        analyses=lambda wildcards: list(scores_in_exports(wildcards)),
        facts=facts_in_export,


use rule job as export_atlas with:
    """Write the atlas's cells with their embedding."""
    input:
        atlas=of_cells(rules.embed.output.atlas),
        populations=of_cells(rules.populations.output.populations),
        names=of_cells(rules.name_populations.output.names),
        differentiations=lambda wildcards: list(scores_in_exports(wildcards).values()),
    output:
        exported="results/{tube}exports/atlas.h5ad",
    params:
        analyses=lambda wildcards: list(scores_in_exports(wildcards)),
        facts=facts_in_atlas,


use rule job as export_key with:
    """Say which number is which type or population, and which export is which sample."""
    input:
        populations=of_cells(rules.populations.output.populations),
        names=of_cells(rules.name_populations.output.names),
    output:
        key="results/{tube}exports/populations.tsv",
        types="results/{tube}exports/cell_types.tsv",
        files="results/{tube}exports/samples.tsv",
    params:
        samples=lambda wildcards: exported_samples(source_name(wildcards)),


rule export_fcs:
    """Optional target: a copy of each file with channels added, for FlowJo or Cytobank."""
    input:
        every_export("fcs"),
        of_tubes(*rules.export_key.output),
    localrule: True


rule export_anndata:
    """Optional target: each sample, and the atlas, as AnnData, for scanpy."""
    input:
        every_export("h5ad"),
        of_tubes(rules.export_atlas.output.exported, *rules.export_key.output),
    localrule: True
