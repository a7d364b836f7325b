EXPORTS = plan.populations.exports


def of_export(setting):
    return lambda wildcards: attrgetter(setting)(plan.files[EXPORTS[wildcards.sample]])


use rule job as export_sample with:
    """Write one sample's cells with their populations and differentiation scores."""
    input:
        centers=lambda wildcards: corrected([EXPORTS[wildcards.sample]]),
        correction=any_correction,
        solutions=every_solution,
        populations=of_cells(rules.populations.output.populations),
        differentiations=expand(rules.differentiate.output, analysis=plan.analyses_with("cells")),
    output:
        exported="results/exports/{format}/{sample}.{format}",
    wildcard_constraints:
        format="fcs|h5ad",
    params:
        sample_name=of_export("sample"),
        file=of_export("file"),
        reading=of_export("reading"),
        batch=lambda wildcards: plan.correction.batch_of.get(EXPORTS[wildcards.sample], ""),
        analyses=plan.analyses_with("cells"),


use rule job as export_key with:
    """Say which number is which population, and which export is which sample."""
    input:
        populations=of_cells(rules.populations.output.populations),
        names=rules.name_populations.output.names,
    output:
        key="results/exports/populations.tsv",
        files="results/exports/samples.tsv",
    params:
        samples=lambda wildcards: {export: plan.files[key].sample for export, key in EXPORTS.items()},


rule export_fcs:
    """Optional target: a copy of each file with channels added, for FlowJo or Cytobank."""
    input:
        expand(rules.export_sample.output, format="fcs", sample=EXPORTS),
        branch(bool(EXPORTS), rules.export_key.output),
    localrule: True


rule export_anndata:
    """Optional target: each sample as AnnData, for scanpy."""
    input:
        expand(rules.export_sample.output, format="h5ad", sample=EXPORTS),
        branch(bool(EXPORTS), rules.export_key.output),
    localrule: True
