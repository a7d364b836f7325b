use rule job as features with:
    """Describe every sample by the metaclusters of every solution."""
    input:
        cohort="work/settings/cohort.json",
        pool=rules.pool.output.pool,
        solutions=solutions_of_source,
    output:
        features="work/sources/{source}/features.npz",


use rule job as feature_table with:
    """Write one kind of feature for people and other tools."""
    input:
        cohort="work/settings/cohort.json",
        features=of_cells(rules.features.output.features),
    output:
        table="results/features/{kind}.tsv",
