# vopo: from FCS files or gated tables, and a sample sheet, to a verdict and a report.

import sys
from pathlib import Path

# The library beside this file comes first, so that a clone runs without being installed.
sys.path.insert(0, f"{workflow.basedir}/workflow")

from vopo.jobs.run import Run
from vopo.planning.costs import check_resources
from vopo.planning.start import start_run
from vopo.slurm.executor import extend_slurm_plugin

plan, lease = start_run(config, main_process=workflow.is_main_process, dry=workflow.output_settings.dryrun)


include: "workflow/rules/common.smk"
include: "workflow/rules/clustering.smk"
include: "workflow/rules/batches.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/atlas.smk"
include: "workflow/rules/provenance.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/resampling.smk"
include: "workflow/rules/populations.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/quality.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/comparison.smk"
include: "workflow/rules/sorting.smk"
include: "workflow/rules/exports.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


# Everything, and any optional target that was made before and would otherwise go stale.
rule all:
    default_target: True
    input:
        rules.report.output,
        rules.publish_overview.output,
        rules.provenance.output,
        rules.workbook.output,
        branch(bool(plan.files), rules.publish_counts.output),
        FEATURE_TABLES,
        expand(rules.model.output, analysis=plan.analyses_with("model")),
        of_parts(*rules.population_tables.output, rules.sorting_gates.output.folder),
        expand(rules.findings.output, analysis=plan.analyses_with("cells")),
        if_made("results/analyses/*/**/comparison", "comparison", rules.compare.input),
        if_made("results/**/exports/fcs/*.fcs", "export_sample/fcs", rules.export_fcs.input),
        if_made("results/**/exports/h5ad/*.h5ad", "export_sample/h5ad", rules.export_anndata.input),


this_run = Run(workflow, lease, named_files=list(map(Path, plan.provenance.inputs)))
extend_slurm_plugin(plan)
check_resources(this_run.graph.rule_names, workflow.resource_settings)


onstart:
    this_run.begin(plan)
