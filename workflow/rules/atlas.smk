def of_pooled_files(setting):
    return lambda wildcards: [attrgetter(setting)(plan.files[key]) for key in source_of(wildcards).pooled]


use rule job as embed with:
    """Map cells drawn evenly across samples into two dimensions."""
    input:
        centers=centers_of_source,
        correction=any_correction,
    output:
        atlas="work/sources/{source}/atlas.npz",
    priority: 10
    params:
        files=of_pooled_files("file.path"),
        readings=of_pooled_files("atlas_reading"),
        batches=lambda wildcards: list(map(batch_of_file, source_of(wildcards).pooled)),
        method=of_source("embedding"),
        cells=of_source("atlas_cells"),
        seed=of_source("clustering.seed"),
