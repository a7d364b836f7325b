# vopo: from FCS files or gated tables, and a sample sheet, to a verdict and a report.

import sys

# The library beside this file comes first, so that a clone runs without being installed.
sys.path.insert(0, f"{workflow.basedir}/workflow")

from vopo.planning.start import retire_stale_results, start_run

plan = start_run(config, main_process=workflow.is_main_process)


include: "workflow/rules/common.smk"
include: "workflow/rules/clustering.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/comparison.smk"
include: "workflow/rules/populations.smk"
include: "workflow/rules/exports.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


# Everything, and any optional target that was made before and would otherwise go stale.
rule all:
    default_target: True
    input:
        rules.report.output,
        rules.overview.output,
        rules.provenance.output,
        expand(rules.feature_table.output, kind=plan.feature_tables),
        expand(rules.model.output, analysis=plan.analyses_with("model")),
        expand(rules.population_tables.output, analysis=plan.analyses_with("cells")),
        if_made("results/analyses/*/comparison", rules.compare.input),
        if_made("results/exports/fcs/*.fcs", rules.export_fcs.input),
        if_made("results/exports/h5ad/*.h5ad", rules.export_anndata.input),


onstart:
    outputs = [str(path) for job in workflow.dag.jobs for path in job.output]
    retire_stale_results(outputs, whole_run=any(job.name == "all" for job in workflow.dag.jobs))
