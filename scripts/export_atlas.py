from pathlib import Path

from vopo.files import load
from vopo.populations.exports import write_atlas_anndata
from vopo.populations.records import Atlas, Differentiation, PopulationNames, Populations
from vopo.project.facts import Facts


def main(
    atlas: Path,
    populations: Path,
    names: Path,
    differentiations: list[Path],
    analyses: list[str],
    facts: Facts,
    exported: Path,
) -> None:
    by_name = {name: load(path, Differentiation) for name, path in zip(analyses, differentiations, strict=True)}
    found = load(populations, Populations)
    write_atlas_anndata(exported, load(atlas, Atlas), by_name, found, load(names, PopulationNames), facts)
