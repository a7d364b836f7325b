use rule job as features with:
    """Describe every sample by the metaclusters of every solution."""
    input:
        pool=rules.pool.output.pool,
        solutions=every_solution,
    output:
        features="work/sources/{source}/features.npz",
    params:
        state=of_source("cohort.state"),


use rule job as feature_table with:
    """Write one kind of feature for people and other tools."""
    input:
        features=of_cells(rules.features.output.features),
    output:
        table="results/{tube}features/{kind}.tsv",
    wildcard_constraints:
        kind="frequency|functional",
    params:
        cohort=of_source("cohort"),


FEATURE_TABLES = [
    in_source(rules.feature_table.output.table, source, kind=kind)
    for source in plan.sources
    for kind in plan.feature_tables(source)
]


use rule job as select with:
    """Take an analysis's samples, and the metaclusters that each solution keeps by Laplacian score."""
    input:
        centers=centers_of_source,
        features=of_cells(rules.features.output.features),
    output:
        variables="work/analyses/{analysis}/{part}selected.npz",
        handling="work/analyses/{analysis}/{part}handling_of_files.npz",
    params:
        cohort=of_source("cohort"),
        choice=of_part("features"),
        samples=of_part("design.samples"),
        baselines=of_part("design.baselines"),


use rule job as join with:
    """Put an analysis's sources side by side, with a row per specimen."""
    input:
        selected=of_own_parts(rules.select.output.variables),
        handled=of_own_parts(rules.select.output.handling),
    output:
        variables="work/analyses/{analysis}/variables.npz",
        handling="work/analyses/{analysis}/handling.npz",
    wildcard_constraints:
        analysis=analyses_with("cells"),
    params:
        places=of_analysis("places"),
        tables=of_analysis("tables"),
        rows=of_analysis("design.samples"),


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
        tables=of_analysis("tables"),
        samples=of_analysis("design.samples"),
        baselines=of_analysis("design.baselines"),
