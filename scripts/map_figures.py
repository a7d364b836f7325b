from pathlib import Path

from vopo.figures.gallery import open_gallery
from vopo.figures.outcome_maps import draw_atlas_by_outcome, draw_differentiation, draw_functional_maps, populations_of
from vopo.figures.populations import draw_suggested_gates
from vopo.files import load
from vopo.populations.findings import FREQUENCIES, Findings
from vopo.populations.records import Atlas, Differentiation, PopulationNames, Populations, SuggestedGates
from vopo.project.design import Design
from vopo.records import load_record


def main(
    populations: Path,
    names: Path,
    gates: Path,
    atlas: Path,
    findings: Path,
    differentiation: Path,
    label: str,
    design: Design,
    folder: Path,
    previews: Path,
) -> None:
    found = load(populations, Populations)
    cells = load(atlas, Atlas)
    scores = load(differentiation, Differentiation)
    leading = populations_of(load_record(findings, Findings).leading_in(label, FREQUENCIES), found)
    with open_gallery(folder, previews) as gallery:
        draw_atlas_by_outcome(gallery, cells, found, design)
        draw_differentiation(gallery, cells, found, scores, leading)
        draw_functional_maps(gallery, cells, found, scores)
        draw_suggested_gates(
            gallery, found, load(names, PopulationNames), load(gates, SuggestedGates), cells, leading or [0]
        )
