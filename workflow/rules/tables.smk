rule look:
    """Describe a gated table: how it was read, its correlations, and a test of each variable."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        table=rules.table_variables.input.table,
    output:
        folder=directory("results/analyses/{analysis}/look"),
    log:
        "logs/look/{analysis}.log",
    resources:
        **needs("look"),
    params:
        arguments=arguments,
    shell:
        run_script("look")


rule populations_as_table:
    """Let the populations found in the FCS files stand in for a gated table."""
    input:
        populations="work/populations.npz",
        names="work/population_names.json",
    output:
        table="work/population_table.npz",
    log:
        "logs/populations_as_table.log",
    resources:
        **needs("populations_as_table"),
    params:
        arguments=arguments,
    shell:
        run_script("populations_as_table")


rule bootstrap:
    """Fit the five methods to one chunk of the resamples of subjects."""
    input:
        settings="work/settings/analyses/{analysis}/bootstrap.json",
        table=table_of_analysis,
    output:
        resamples="work/analyses/{analysis}/resamples/{chunk}.npz",
    log:
        "logs/bootstrap/{analysis}/{chunk}.log",
    resources:
        **needs("bootstrap"),
    params:
        arguments=arguments,
    shell:
        run_script("bootstrap")


rule stability:
    """Tabulate and draw how well each method did, and which variables it kept choosing."""
    input:
        settings="work/settings/analyses/{analysis}/bootstrap.json",
        table=table_of_analysis,
        chunks=bootstrap_chunks,
    output:
        methods="work/analyses/{analysis}/methods.json",
        folder=directory("results/analyses/{analysis}/stability"),
    log:
        "logs/stability/{analysis}.log",
    resources:
        **needs("stability"),
    params:
        arguments=arguments,
    shell:
        run_script("stability")


rule against_clusters:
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
    log:
        "logs/against_clusters/{analysis}.log",
    resources:
        **needs("against_clusters"),
    params:
        arguments=arguments,
    shell:
        run_script("against_clusters")
