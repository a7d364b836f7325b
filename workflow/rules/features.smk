use rule job as features with:
    """Describe every sample by the metaclusters of every solution."""
    input:
        pool=rules.pool.output.pool,
        solutions=solutions_of_source,
    output:
        features="work/sources/{source}/features.npz",
    params:
        state=of_source("cohort.state"),


use rule job as feature_table with:
    """Write one kind of feature for people and other tools."""
    input:
        features=of_cells(rules.features.output.features),
    output:
        table="results/features/{kind}.tsv",
    params:
        cohort=of_plan("cells.cohort"),


use rule job as select with:
    """Take an analysis's samples, and the metaclusters that each solution keeps by Laplacian score."""
    input:
        centers=lambda wildcards: expand(rules.cluster.output, sample=plan.cells.pooled),
        features=of_cells(rules.features.output.features),
    output:
        variables="work/analyses/{analysis}/variables.npz",
        handling="work/analyses/{analysis}/handling.npz",
    wildcard_constraints:
        analysis=analyses_with("cells"),
    params:
        cohort=of_plan("cells.cohort"),
        choice=of_analysis("features"),
        samples=of_analysis("design.samples"),
        baselines=of_analysis("design.baselines"),


use rule job as gated_table with:
    """Store a table as the check understood it."""
    output:
        table="work/analyses/{analysis}/table.npz",
    params:
        understood=of_analysis("table"),


use rule job as table_variables with:
    """Take an analysis's samples from its gated table."""
    input:
        table=rules.gated_table.output.table,
    output:
        variables="work/analyses/{analysis}/variables.npz",
    wildcard_constraints:
        analysis=analyses_with("table"),
    params:
        samples=of_analysis("design.samples"),
        baselines=of_analysis("design.baselines"),
