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
    return {
        analysis
        + part.removeprefix("sources")
        .rstrip("/")
        .replace("/", "_"): (rules.differentiate.output.differentiation.format(analysis=analysis, part=part))
        for analysis, part in plan.parts_of(source_name(wildcards))
    }


use rule job as export_sample with:
    """Write one sample's cells with their populations and differentiation scores."""
    input:
        centers=lambda wildcards: corrected([EXPORTS[wildcards.sample]]),
        correction=any_correction,
        solutions=every_solution,
        populations=of_cells(rules.populations.output.populations),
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


use rule job as export_key with:
    """Say which number is which population, and which export is which sample."""
    input:
        populations=of_cells(rules.populations.output.populations),
        names=of_cells(rules.name_populations.output.names),
    output:
        key="results/{tube}exports/populations.tsv",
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
    """Optional target: each sample as AnnData, for scanpy."""
    input:
        every_export("h5ad"),
        of_tubes(*rules.export_key.output),
    localrule: True
