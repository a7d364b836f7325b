use rule job as export_sample with:
    """Write one sample's cells with their populations and differentiation scores."""
    input:
        settings="work/settings/exports.json",
        centers=lambda wildcards: expand(rules.cluster.output, sample=plan.exports[wildcards.sample]),
        solutions=every_solution,
        populations=rules.populations.output.populations,
        differentiations=expand(rules.differentiate.output, analysis=plan.analyses_with("cells")),
    output:
        exported="results/exports/{format}/{sample}.{format}",
    wildcard_constraints:
        format="fcs|h5ad",
    params:
        file=lambda wildcards: plan.files[plan.exports[wildcards.sample]].file.path,
        reading=lambda wildcards: plan.files[plan.exports[wildcards.sample]].reading,


use rule job as export_key with:
    """Say which number is which population, and which export is which sample."""
    input:
        settings="work/settings/exports.json",
        populations=rules.populations.output.populations,
        names=rules.name_populations.output.names,
    output:
        key="results/exports/populations.tsv",
        files="results/exports/samples.tsv",


rule export_fcs:
    """Optional target: a copy of each file with channels added, for FlowJo or Cytobank."""
    input:
        expand(rules.export_sample.output, format="fcs", sample=plan.exports),
        branch(bool(plan.exports), rules.export_key.output),
    localrule: True


rule export_anndata:
    """Optional target: each sample as AnnData, for scanpy."""
    input:
        expand(rules.export_sample.output, format="h5ad", sample=plan.exports),
        branch(bool(plan.exports), rules.export_key.output),
    localrule: True
