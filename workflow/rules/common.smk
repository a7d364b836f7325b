import re
from operator import attrgetter
from pathlib import Path

from vopo.jobs.lease import RUN_VARIABLE
from vopo.jobs.receipts import is_owed
from vopo.planning.costs import estimate_needs

if lease:

    envvars:
        RUN_VARIABLE,


# A tube and a part are folders. They are empty where a project has one panel, and an analysis one block of cells.
wildcard_constraints:
    analysis=r"[\w-]+",
    chunk=r"\d+",
    part=r"(?:sources/[\w-]+/)?",
    sample=r"[\w-]+",
    solution=r"\d+",
    source=r"[\w-]+",
    tube=r"(?:tubes/[\w-]+/)?",


def needs(amount):
    """A job's memory or run time, from the size of its work and larger on each retry."""
    return lambda wildcards, attempt, rulename: getattr(
        estimate_needs(rulename, plan, dict(wildcards), attempt), amount
    )


rule job:
    """Every rule is this one under another NAME: `main` in scripts/NAME.py gets its inputs, params and outputs."""
    resources:
        mem_mb=needs("megabytes"),
        runtime=needs("minutes"),
    run:
        this_run.execute(rule, wildcards)


# Params come through functions, or Snakemake would look for wildcards in users' text.
def of_plan(setting):
    return lambda wildcards: attrgetter(setting)(plan)


def of_file(setting):
    return lambda wildcards: attrgetter(setting)(plan.files[wildcards.sample])


def source_name(wildcards):
    return plan.source_name(dict(wildcards.items()))


def source_of(wildcards):
    return plan.sources[source_name(wildcards)]


def of_source(setting):
    return lambda wildcards: attrgetter(setting)(source_of(wildcards))


def of_analysis(setting):
    return lambda wildcards: attrgetter(setting)(plan.analyses[wildcards.analysis])


def of_part(setting):
    return lambda wildcards: attrgetter(setting)(plan.analyses[wildcards.analysis].parts[wildcards.part])


def in_source(path, source, **wildcards):
    return str(path).format(**wildcards | {"source": source, "tube": plan.sources[source].folder})


def of_cells(path):
    """This file of the job's own source."""
    return lambda wildcards: in_source(path, **dict(wildcards.items(), source=source_name(wildcards)))


def of_tubes(*paths):
    """These files of every source."""
    return [in_source(path, source) for source in plan.sources for path in paths]


def of_parts(*paths):
    """These files of every part of every analysis."""
    return [
        in_source(path, part.source, analysis=analysis, part=folder)
        for (analysis, folder), part in plan.parts_of().items()
        for path in paths
    ]


def of_own_parts(path):
    """This file of each part of the job's analysis."""
    return lambda wildcards: [
        in_source(path, part.source, analysis=wildcards.analysis, part=folder)
        for folder, part in plan.analyses[wildcards.analysis].parts.items()
    ]


def analyses_with(trait):
    """A wildcard constraint for the analyses that have this trait."""
    return "|".join(map(re.escape, plan.analyses_with(trait))) or "(?!)"


def only_with(trait, paths):
    """An input that only the analyses with this trait have."""
    paths = [paths] if isinstance(paths, str) else paths
    return lambda wildcards: [
        path.format(**wildcards) for path in paths if wildcards.analysis in plan.analyses_with(trait)
    ]


def if_made(pattern, jobs, paths):
    """All of an optional target, if any of it was made before."""
    return list(paths) if any(Path().glob(pattern)) or is_owed(jobs) else []
