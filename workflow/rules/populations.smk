use rule job as populations with:
    """Merge the metaclusters that recur across solutions into a few populations, and draft their names."""
    input:
        settings="work/settings/metaclustering.json",
        cohort="work/settings/cohort.json",
        pool=of_cells(rules.pool.output.pool),
        solutions=every_solution,
    output:
        populations="work/populations.npz",
        gates="work/population_gates.npz",


use rule job as name_populations with:
    """Put the user's names in place of the drafted ones."""
    input:
        settings="work/settings/population_names.json",
        populations=rules.populations.output.populations,
    output:
        names="work/population_names.json",
        key="results/populations.tsv",
        frequencies="results/features/populations.tsv",


use rule job as differences with:
    """Test each population's frequency and state markers against the outcome, and measure their importance."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        variables=rules.select.output.variables,
        populations=rules.populations.output.populations,
    output:
        differences="work/analyses/{analysis}/differences.npz",


use rule job as differentiate with:
    """Score the atlas's cells by how much the metaclusters near them differ with the outcome."""
    input:
        settings="work/settings/analyses/{analysis}/differentiation.json",
        features=of_cells(rules.features.output.features),
        populations=rules.populations.output.populations,
        atlas=of_cells(rules.embed.output.atlas),
    output:
        differentiation="work/analyses/{analysis}/differentiation.npz",


use rule job as population_tables with:
    """Write the differences under the populations' names."""
    input:
        settings="work/settings/analyses/{analysis}/analysis.json",
        populations=rules.populations.output.populations,
        names=rules.name_populations.output.names,
        differences=rules.differences.output.differences,
    output:
        table="results/analyses/{analysis}/populations.tsv",
        state_markers="results/analyses/{analysis}/state_markers.tsv",
