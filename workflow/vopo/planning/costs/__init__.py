"""The memory and time that each job asks for. Every job has one thread, so no result depends on the core count.

A rule's cost is the function of its name in one of this package's modules, given the plan and the job's wildcards.
A rule without one works on small files only.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from inspect import getmembers, isfunction
from math import ceil

from vopo.errors import InputError, explained, nearest_hint
from vopo.planning.costs import analyses, cells, correction, findings
from vopo.planning.costs.units import Cost
from vopo.planning.plan import Plan

# A request allows for a slow core and a busy file system.
TIME_MARGIN = 4
JOB_SECONDS = 5
# Once per submission: starting Snakemake and a worker over a network file system, and compiling the kernels.
START_SECONDS = 240
# The interpreter and its libraries, beside the Snakemake process that starts a job on a cluster.
BASE_MEGABYTES = 500

_COSTS: dict[str, Callable[..., Cost]] = {
    name: function
    for module in (cells, correction, analyses, findings)
    for name, function in getmembers(module, isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
}
_REQUESTED = ("mem_mb", "runtime")
_OTHER_RESOURCES = ("mem", "mem_mib", "mem_mb_per_cpu")


@dataclass(frozen=True)
class Needs:
    megabytes: int
    minutes: int
    """For a job that is submitted alone."""
    work_seconds: float
    """What the job adds to a submission that has started."""


def estimate_needs(rule: str, plan: Plan, wildcards: Mapping[str, str], attempt: int) -> Needs:
    cost = _COSTS[rule](plan, **wildcards) if rule in _COSTS else Cost(megabytes=0, seconds=0)
    work_seconds = JOB_SECONDS + TIME_MARGIN * cost.seconds
    growth = 2 ** (attempt - 1)  # for other schedulers than SLURM, where vopo cannot tell which ran out
    return Needs(
        megabytes=ceil(BASE_MEGABYTES + cost.megabytes) * growth,
        minutes=ceil((START_SECONDS + work_seconds) / 60) * growth,
        work_seconds=work_seconds,
    )


def check_resources(rules: Collection[str], overrides: Mapping[str, Collection[str]]) -> None:
    """A misspelt name would leave a job with the default request, and nobody would know until it was killed."""
    if strays := sorted(_COSTS.keys() - set(rules)):
        raise LookupError(f"These costs are named for no rule: {strays}")
    with explained():
        for rule, resources in overrides.items():
            if rule not in rules:
                raise InputError(f"--set-resources names {rule}, which is not a rule.{nearest_hint(rule, rules)}")
            for name in resources:
                if name not in _REQUESTED + _OTHER_RESOURCES and get_close_matches(name, _REQUESTED):
                    raise InputError(f"--set-resources names the resource {name}.{nearest_hint(name, _REQUESTED)}")
