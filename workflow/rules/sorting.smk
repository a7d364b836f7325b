def counted_keys(wildcards):
    return source_of(wildcards).census_chunks[int(wildcards.chunk)]


def of_counted_files(setting):
    return lambda wildcards: [attrgetter(setting)(plan.files[key]) for key in counted_keys(wildcards)]


def of_source_files(setting):
    return lambda wildcards: [attrgetter(setting)(plan.files[key]) for key in source_of(wildcards).keys]


def censuses_of(source):
    chunks = range(len(plan.sources[source].census_chunks))
    return expand(rules.census.output.census, source=source, chunk=chunks)


use rule job as census with:
    """Read some files again, to count each type and population, take their medians, and draw events to gate."""
    input:
        centers=lambda wildcards: corrected(counted_keys(wildcards)),
        correction=any_correction,
        pool=rules.pool.output.pool,
        solutions=every_solution,
        populations=rules.populations.output.populations,
    output:
        census="work/sources/{source}/census/{chunk}.npz",
    params:
        samples=of_counted_files("sample"),
        files=of_counted_files("file.path"),
        readings=of_counted_files("reading"),
        batches=lambda wildcards: list(map(batch_of_file, counted_keys(wildcards))),
        seed=of_source("clustering.seed"),


use rule job as sorting_gates with:
    """Find gates on surface markers for each finding's cells, measure them, and write them as Gating-ML."""
    input:
        censuses=lambda wildcards: censuses_of(source_name(wildcards)),
        populations=of_cells(rules.populations.output.populations),
        findings=rules.findings.output.findings,
    output:
        strategies="work/analyses/{analysis}/{part}sorting.json",
        folder=directory("results/analyses/{analysis}/{part}sorting"),
    params:
        label=of_part("label"),
        design=of_part("design"),
        samples=of_source_files("sample"),
        files=of_source_files("file.path"),
        readings=of_source_files("reading"),
        seed=of_source("clustering.seed"),


use rule job as gate_figures with:
    """Draw the gates to sort with."""
    input:
        strategies=rules.sorting_gates.output.strategies,
    output:
        folder=directory("work/analyses/{analysis}/{part}figures/gates"),
        previews="work/analyses/{analysis}/{part}figures/gates.json",
    params:
        style=of_plan("style"),
