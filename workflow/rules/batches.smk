def centers_of_yardsticks(wildcards):
    return expand(rules.cluster.output, sample=source_of(wildcards).correction.yardstick_keys)


def batch_of_file(key):
    """Empty if the file is not corrected."""
    return plan.source(sample=key).correction.batch_of.get(key, "")


def corrected(keys):
    """These files' centers as all later jobs see them."""
    makers = {key: rules.correct if batch_of_file(key) else rules.cluster for key in keys}
    return [maker.output[0].format(sample=key) for key, maker in makers.items()]


def any_correction(wildcards):
    return [of_cells(rules.correction.output.correction)(wildcards)] if source_of(wildcards).correction.batches else []


def uncorrected_holdout(wildcards):
    """The batches in which an analysis scores holdout samples as they are."""
    holdout = plan.analyses[wildcards.analysis].holdout
    scored = [sample for part in holdout.parts.values() for sample in part.files.values()] if holdout else []
    batches = [source.correction.uncorrected.get(sample) for source in plan.sources.values() for sample in scored]
    return sorted(set(filter(None, batches)))


use rule job as correction with:
    """Align each batch to the average of the training batches."""
    input:
        centers=centers_of_yardsticks,
    output:
        correction="work/sources/{source}/correction.npz",
    params:
        batches=of_source("correction.batches"),
        from_references=of_source("correction.from_references"),
        defining=of_source("correction.defining"),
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
        batch=lambda wildcards: batch_of_file(wildcards.sample),


use rule job as batch_effects with:
    """Measure how the batches differ, before any correction and after."""
    input:
        before=lambda wildcards: expand(rules.cluster.output, sample=source_of(wildcards).batch_comparison.keys),
        after=lambda wildcards: (
            corrected(source_of(wildcards).batch_comparison.keys) if source_of(wildcards).correction.batches else []
        ),
    output:
        effects="work/sources/{source}/batch_effects.json",
    params:
        groupings=of_source("batch_comparison.groupings"),
        subjects=of_source("batch_comparison.subjects"),
        markers=of_source("cohort.markers"),
        seed=of_source("clustering.seed"),


def batch_effects_of(sources):
    compared = [source for source in dict.fromkeys(sources) if plan.sources[source].batch_comparison.groupings]
    return expand(rules.batch_effects.output.effects, source=compared)


def batch_effects_of_analysis(wildcards):
    return batch_effects_of(part.source for part in plan.analyses[wildcards.analysis].parts.values())
