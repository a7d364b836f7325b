def table_of_analysis(wildcards):
    gated = wildcards.analysis in plan.analyses_with("table")
    return rules.table_variables.input.table.format(**wildcards) if gated else rules.populations_as_table.output.table


def bootstrap_chunks(wildcards):
    return expand(rules.bootstrap.output, chunk=range(plan.analyses[wildcards.analysis].bootstrap_chunks), **wildcards)


def of_rivals(path):
    """This file of each analysis of FCS files that asks a table's question."""
    return lambda wildcards: expand(path, analysis=plan.analyses[wildcards.analysis].rivals)


use rule job as look with:
    """Describe a gated table: how it was read, its correlations, and a test of each variable."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        table=rules.table_variables.input.table,
    output:
        folder=directory("results/analyses/{analysis}/look"),


use rule job as populations_as_table with:
    """Let the populations found in the FCS files stand in for a gated table."""
    input:
        populations="work/populations.npz",
        names="work/population_names.json",
    output:
        table="work/population_table.npz",


use rule job as bootstrap with:
    """Fit the five methods to one chunk of the resamples of subjects."""
    input:
        settings="work/settings/analyses/{analysis}/bootstrap.json",
        table=table_of_analysis,
    output:
        resamples="work/analyses/{analysis}/resamples/{chunk}.npz",


use rule job as stability with:
    """Tabulate and draw how well each method did, and which variables it kept choosing."""
    input:
        settings="work/settings/analyses/{analysis}/bootstrap.json",
        table=table_of_analysis,
        chunks=bootstrap_chunks,
    output:
        methods="work/analyses/{analysis}/methods.json",
        folder=directory("results/analyses/{analysis}/stability"),


use rule job as against_clusters with:
    """Ask a table's question of the FCS files on identical splits, and match its gates to populations."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        shared="work/settings/analyses/{analysis}/rivals.json",
        variables=rules.table_variables.output.variables,
        table=rules.table_variables.input.table,
        populations=rules.populations_as_table.output.table,
        rival_settings=of_rivals(rules.select.input.settings),
        rival_variables=of_rivals("work/analyses/{analysis}/variables.npz"),
    output:
        folder=directory("results/analyses/{analysis}/against_clusters"),
