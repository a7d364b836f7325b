import re
from operator import attrgetter
from pathlib import Path

from vopo.jobs.lease import RUN_VARIABLE
from vopo.jobs.receipts import is_owed
from vopo.planning.costs import estimate_needs
from vopo.planning.sources import CELLS

if lease:

    envvars:
        RUN_VARIABLE,


wildcard_constraints:
    analysis=r"[\w-]+",
    chunk=r"\d+",
    sample=r"[\w-]+",
    solution=r"\d+",
    source=r"[\w-]+",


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


def of_source(setting):
    return lambda wildcards: attrgetter(setting)(plan.sources[wildcards.source])


def of_analysis(setting):
    return lambda wildcards: attrgetter(setting)(plan.analyses[wildcards.analysis])


def of_cells(path):
    """This file of the source that the analyses of cells use."""
    return expand(path, source=CELLS, allow_missing=True)[0]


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
