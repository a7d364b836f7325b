def of_given_names(setting):
    return lambda wildcards: getattr(plan.populations.given_names[source_name(wildcards)], setting)


use rule job as populations with:
    """Find the cell types, divide them where metaclusters recur across solutions, and draft their names."""
    input:
        pool=rules.pool.output.pool,
        solutions=every_solution,
    output:
        populations="work/sources/{source}/populations.npz",
    params:
        cohort=of_source("cohort"),
        seed=of_source("metaclustering.seed"),
        marker_rules=of_plan("populations.rules"),
        merges=of_given_names("merges"),
        prefix=of_given_names("prefix"),
        earlier=of_given_names("earlier"),


use rule job as name_populations with:
    """Put the user's names in place of the drafted ones."""
    input:
        populations=of_cells(rules.populations.output.populations),
    output:
        names="work/{tube}population_names.npz",
        key="results/{tube}populations.tsv",
        frequencies="results/{tube}features/populations.tsv",
        type_key="results/{tube}cell_types.tsv",
        type_frequencies="results/{tube}features/cell_types.tsv",
    params:
        given=of_given_names("by_id"),
        file=of_plan("populations.names_file"),


use rule job as differences with:
    """Test the cell types' and populations' frequencies and state markers, and measure their importance."""
    input:
        variables=rules.select.output.variables,
        populations=of_cells(rules.populations.output.populations),
    output:
        differences="work/analyses/{analysis}/{part}differences.json",
    params:
        design=of_part("design"),
        settings=of_analysis("validation"),
        visits=of_part("visits"),
        label=of_part("label"),
        source=source_name,


use rule job as findings with:
    """Rank the differences of all parts in one list, under one false discovery rate."""
    input:
        differences=of_own_parts(rules.differences.output.differences),
        names=of_own_parts(rules.name_populations.output.names),
    output:
        findings="work/analyses/{analysis}/findings.json",
        table="results/analyses/{analysis}/findings.tsv",


use rule job as differentiate with:
    """Score the atlas's cells by how much the metaclusters near them differ with the outcome."""
    input:
        features=of_cells(rules.features.output.features),
        populations=of_cells(rules.populations.output.populations),
        atlas=of_cells(rules.embed.output.atlas),
    output:
        differentiation="work/analyses/{analysis}/{part}differentiation.npz",
    params:
        design=of_part("design"),
        samples=of_part("differentiation.samples"),
        statistic=of_part("differentiation.statistic"),
        alpha=of_part("differentiation.alpha"),
        visits=of_part("visits"),


use rule job as population_tables with:
    """Write every difference, with what is known of its cells."""
    input:
        populations=of_cells(rules.populations.output.populations),
        names=of_cells(rules.name_populations.output.names),
        findings=rules.findings.output.findings,
    output:
        cell_types="results/analyses/{analysis}/{part}cell_types.tsv",
        table="results/analyses/{analysis}/{part}populations.tsv",
        state_markers="results/analyses/{analysis}/{part}state_markers.tsv",
    params:
        label=of_part("label"),
