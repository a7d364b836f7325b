# These are functions because Snakemake takes quadratic time over a long list of inputs.
def centers_of_every_file(wildcards):
    return expand(rules.cluster.output, sample=plan.files)


def centers_of_source(wildcards):
    return expand(rules.cluster.output, sample=source_of(wildcards).pooled)


def centers_of_tube(wildcards):
    """With those of its references and holdout samples."""
    return expand(rules.cluster.output, sample=source_of(wildcards).keys)


def every_solution(wildcards):
    return expand(
        rules.metacluster.output, solution=range(source_of(wildcards).solutions), source=source_name(wildcards)
    )


use rule job as cluster with:
    """Reduce one file's cells to centers."""
    output:
        centers="work/centers/{sample}.npz",
    params:
        file=of_file("file"),
        reading=of_file("reading"),
        clustering=of_file("clustering"),


use rule job as pool with:
    """Put every sample's centers, corrected if they are to be, in one matrix, in order of sample name."""
    input:
        centers=lambda wildcards: corrected(plan.sources[wildcards.source].pooled),
    output:
        pool="work/sources/{source}/pool.npz",


use rule job as metacluster with:
    """Cluster the pooled centers once, from this solution's own random start."""
    input:
        pool=rules.pool.output.pool,
    output:
        fitted="work/sources/{source}/solutions/{solution}.npz",
    params:
        metaclustering=of_source("metaclustering"),
