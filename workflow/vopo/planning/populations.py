"""The settings of the jobs that find populations, map cells and export them."""

from dataclasses import asdict, replace

from vopo.files import slug
from vopo.planning.check import CheckedProject
from vopo.planning.plan import Plan
from vopo.planning.settings import set_json


def plan_populations(project: CheckedProject, plan: Plan) -> Plan:
    config = project.config
    set_json("population_names", {"names": project.population_names, "file": config["populations"]["names"]})
    for name, samples in project.differentiation_samples.items():
        chosen = {key: config["analyses"][name]["differentiation"][key] for key in ("statistic", "alpha")}
        score = chosen | {"samples": samples}
        set_json(f"analyses/{name}/differentiation", {"design": asdict(project.designs[name]), "score": score})

    exported = {slug(sample): sample for sample in sorted(project.files)}
    set_json(
        "exports", {"samples": exported, "files": list(plan.files), "analyses": list(project.differentiation_samples)}
    )
    return replace(plan, exports=dict(zip(exported, plan.files, strict=True)))
