def centers_of_yardsticks(wildcards):
    return expand(rules.cluster.output, sample=plan.correction.yardstick_keys)


def corrected(keys):
    """These files' centers as all later jobs see them."""
    makers = {key: rules.correct if key in plan.correction.batch_of else rules.cluster for key in keys}
    return [maker.output[0].format(sample=key) for key, maker in makers.items()]


def any_correction(wildcards):
    return [of_cells(rules.correction.output.correction)] if plan.correction.batches else []


def uncorrected_holdout(wildcards):
    """The batches in which an analysis scores holdout samples as they are."""
    holdout = plan.analyses[wildcards.analysis].holdout
    scored = [*holdout.design.samples, *holdout.unlabelled] if holdout else []
    return sorted({plan.correction.uncorrected[sample] for sample in scored if sample in plan.correction.uncorrected})


use rule job as correction with:
    """Align each batch to the average of the training batches."""
    input:
        centers=centers_of_yardsticks,
    output:
        correction="work/sources/{source}/correction.npz",
    params:
        batches=of_plan("correction.batches"),
        from_references=of_plan("correction.from_references"),
        defining=of_plan("correction.defining"),
        seed=of_source("clustering.seed"),


use rule job as correct with:
    """Correct one file's cells, and move its centers with them."""
    input:
        centers=rules.cluster.output.centers,
        correction=any_correction,
    output:
        corrected="work/corrected/{sample}.npz",
    params:
        file=of_file("file"),
        reading=of_file("reading"),
        batch=lambda wildcards: plan.correction.batch_of[wildcards.sample],


use rule job as batch_effects with:
    """Measure how the batches differ, before any correction and after."""
    input:
        before=lambda wildcards: expand(rules.cluster.output, sample=plan.batch_comparison.keys),
        after=lambda wildcards: corrected(plan.batch_comparison.keys) if plan.correction.batches else [],
    output:
        effects="work/sources/{source}/batch_effects.json",
    params:
        groupings=of_plan("batch_comparison.groupings"),
        subjects=of_plan("batch_comparison.subjects"),
        markers=of_source("cohort.markers"),
        seed=of_source("clustering.seed"),


ANY_BATCH_EFFECTS = [of_cells(rules.batch_effects.output.effects)] if plan.batch_comparison.groupings else []
