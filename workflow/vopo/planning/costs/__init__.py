"""The memory and time that each job asks for. Every job has one thread, so no result depends on the core count.

A rule's cost is the function of its name in one of this package's modules, given the plan and the job's wildcards.
A rule without one works on small files only.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from inspect import getmembers, isfunction
from math import ceil
from typing import Any

from vopo.errors import InputError, explained, nearest_hint
from vopo.planning.costs import analyses, cells, correction, exports, findings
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
    for module in (cells, correction, analyses, findings, exports)
    for name, function in getmembers(module, isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
}
_RESOURCES = (
    *("mem_mb", "mem", "mem_mib", "mem_mb_per_cpu", "runtime"),
    *("slurm_partition", "slurm_account", "slurm_extra", "slurm_cluster", "slurm_nodes"),
)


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


def check_resources(rules: Collection[str], settings: Any) -> None:
    """A misspelt name would leave a job with the default request, and nobody would know until it was killed."""
    if strays := sorted(_COSTS.keys() - set(rules)):
        raise LookupError(f"These costs are named for no rule: {strays}")
    with explained():
        for rule, resources in settings.overwrite_resources.items():
            if rule not in rules:
                raise InputError(f"--set-resources names {rule}, which is not a rule.{nearest_hint(rule, rules)}")
            _refuse_near_misses(resources.keys(), "--set-resources")
        # a profile for another scheduler may have default resources of any name
        defaults = settings.default_resources.keys() if settings.default_resources else []
        _refuse_near_misses([name for name in defaults if name.startswith("slurm")], "--default-resources")


def _refuse_near_misses(names: Iterable[str], option: str) -> None:
    for name in names:
        if name not in _RESOURCES and (hint := nearest_hint(name, _RESOURCES)):
            raise InputError(f"{option} names the resource {name}, which nothing reads.{hint}")
