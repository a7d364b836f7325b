def rivals_of(wildcards):
    """The analyses of FCS files that ask a table's question."""
    return list(plan.analyses[wildcards.analysis].rivals)


use rule job as look with:
    """Describe a gated table: how it was read, its correlations, and a test of each variable."""
    input:
        table=rules.gated_table.output.table,
    output:
        look="work/analyses/{analysis}/look.json",
        heat_map="work/analyses/{analysis}/heat_map.json",
    params:
        design=of_analysis("design"),
        seed=of_analysis("validation.seed"),


use rule job as populations_as_table with:
    """Let the populations found in the FCS files stand in for a gated table."""
    input:
        populations=of_cells(rules.populations.output.populations),
        names=of_cells(rules.name_populations.output.names),
    output:
        table="work/sources/{source}/population_table.npz",


use rule job as stability with:
    """Tabulate how well each method did, and which variables it kept choosing."""
    input:
        table=table_of_analysis,
        chunks=bootstrap_chunks,
    output:
        methods="work/analyses/{analysis}/methods.json",
        stability="work/analyses/{analysis}/stability.json",
    params:
        design=of_analysis("design"),
        seed=of_analysis("validation.seed"),


use rule job as against_clusters with:
    """Ask a table's question of the FCS files on identical splits, and match its variables to populations."""
    input:
        table=rules.gated_table.output.table,
        variables=rules.table_variables.output.variables,
        populations=of_cells(rules.populations_as_table.output.table),
        rival_variables=lambda wildcards: expand(rules.join.output.variables, analysis=rivals_of(wildcards)),
    output:
        against="work/analyses/{analysis}/against_clusters.json",
    params:
        settings=of_analysis("validation"),
        shared=of_analysis("rivals"),
        rival_settings=lambda wildcards: [plan.analyses[name].validation for name in rivals_of(wildcards)],
