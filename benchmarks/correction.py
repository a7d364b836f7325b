"""Batch correction beside CytoNormPy, judged on donors that were not the reference.

python -m benchmarks.correction --peer PYTHON --data FOLDER
"""

import subprocess
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.kernels import Row
from vopo import read_fcs
from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cells.events import read_header
from vopo.correction.alignment import Yardstick, fit_correction
from vopo.simulation.batches import in_batch
from vopo.simulation.blood import PLANTED, POPULATIONS, STATE_MARKERS, Scenario, simulate_sample

_PROBABILITIES = np.linspace(0.0025, 0.9975, 200)
_FEWEST_CELLS = 50
_NOT_ANTIBODIES = ("BC", "DNA", "bead")
_RARE = list(POPULATIONS).index(PLANTED)
_PARENT = list(POPULATIONS).index("Memory CD8 T")


@dataclass(frozen=True)
class Case:
    name: str
    samples: list[Matrix]
    batches: list[str]
    donors: list[str]
    is_reference: list[bool]
    """All false where the batches' own samples align them."""
    defining: list[int]
    populations: list[Indices] = field(default_factory=list)
    """Each cell's gated or true population, if known."""
    is_simulated: bool = False

    def judged(self) -> list[int]:
        return [sample for sample, is_reference in enumerate(self.is_reference) if not is_reference]


def simulated(name: str, *, cells: int, reference: bool, extra_markers: int = 0, seed: int = 1) -> Case:
    """Four batches. Three donors with the rare population are in each, and any reference donor lacks it."""
    scenario = Scenario(seed=seed, cells=cells, drift=0.01, fold=1, extra_markers=extra_markers)
    rows = [(batch, donor) for batch in range(4) for donor in range(0 if reference else 1, 4)]
    drawn = [
        simulate_sample(scenario if donor else replace(scenario, planted_share=0), donor, batch)
        for batch, donor in rows
    ]
    return Case(
        name=name,
        samples=[in_batch(*sample, batch, seed=seed) for sample, (batch, _) in zip(drawn, rows, strict=True)],
        batches=[str(batch) for batch, _ in rows],
        donors=[str(donor) for _, donor in rows],
        is_reference=[donor == 0 for _, donor in rows],
        defining=[column for column, marker in enumerate(scenario.markers) if marker not in STATE_MARKERS],
        populations=[populations for _, populations in drawn],
        is_simulated=True,
    )


def anchors(folder: Path, reference: str) -> Case:
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t")
    paths = [folder / "fcs" / name for name in sheet["file"]]
    channels = read_header(paths[0]).channels
    stained = [channel.name for channel in channels if channel.label and not channel.label.startswith(_NOT_ANTIBODIES)]
    return Case(
        name=f"anchors, by {reference}",
        samples=[np.arcsinh(read_fcs(path)[stained].to_numpy(np.float32) / 5) for path in paths],
        batches=list(sheet["batch"]),
        donors=list(sheet["subject"]),
        is_reference=list(sheet["subject"] == reference),
        defining=list(range(len(stained))),
    )


def sites(folder: Path, reference: str) -> Case:
    """At the sites that measured the reference donor."""
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t")
    sheet = sheet[sheet["site"].isin(sheet["site"][sheet["subject"] == reference])]
    labels = pd.read_csv(folder / "labels.tsv", sep="\t")
    codes = pd.Series(labels["label"].factorize()[0])
    samples = [read_fcs(folder / "fcs" / name).to_numpy(np.float32) for name in sheet["file"]]
    return Case(
        name=f"sites, by {reference}",
        samples=samples,
        batches=list(sheet["site"]),
        donors=list(sheet["subject"]),
        is_reference=list(sheet["subject"] == reference),
        defining=list(range(samples[0].shape[1])),
        populations=[codes[labels["file"] == name].to_numpy() for name in sheet["file"]],
    )


def cases(data: Path | None) -> Iterator[Case]:
    if data:
        yield from (anchors(data / "batches/cytonorm_anchors", donor) for donor in ("Control_1", "Control_2"))
        yield from (sites(data / "batches/hipc_sites", donor) for donor in ("donor1", "donor2", "donor3"))
    yield simulated("simulated, 3,000 cells", cells=3000, reference=True)
    yield simulated("simulated, 50,000 cells", cells=50_000, reference=True, extra_markers=15, seed=2)
    yield simulated("simulated, own samples", cells=10_000, reference=False, seed=3)


def correct(case: Case) -> tuple[list[Matrix], float]:
    from_references = any(case.is_reference)
    start = time.process_time()
    yardsticks = {
        batch: Yardstick.of(
            [
                cells
                for cells, own, is_reference in zip(case.samples, case.batches, case.is_reference, strict=True)
                if own == batch and is_reference == from_references
            ],
            seed=0,
        )
        for batch in sorted(set(case.batches))
    }
    correction = fit_correction(yardsticks, from_references=from_references, defining=case.defining, seed=0)
    corrected = [
        correction.alignments[batch].apply(cells) for cells, batch in zip(case.samples, case.batches, strict=True)
    ]
    return corrected, time.process_time() - start


def run_peer(python: Path, all_cases: list[Case], folder: Path) -> None:
    for number, case in enumerate(all_cases):
        np.savez(
            folder / f"{number}.npz",
            cells=np.concatenate(case.samples),
            owners=np.repeat(np.arange(len(case.samples)), [len(cells) for cells in case.samples]),
            batches=np.unique(case.batches, return_inverse=True)[1],
            is_reference=case.is_reference,
            defining=case.defining,
        )
    script = Path(__file__).with_name("cytonorm_peer.py")
    # -P, or this folder's modules would hide the peer's libraries
    subprocess.run([python, "-P", script, folder], check=True, stdout=subprocess.DEVNULL)


def compare(case: Case, peer_results: list[Path]) -> list[Row]:
    rows = [judge(case, "none", case.samples, None), judge(case, "vopo", *correct(case))]
    for path in peer_results:
        stored = np.load(path)
        corrected = np.split(stored["cells"], np.cumsum([len(cells) for cells in case.samples])[:-1])
        rows.append(judge(case, f"CytoNormPy, {path.suffixes[0][1:]}", corrected, float(stored["seconds"])))
    return rows


def judge(case: Case, method: str, samples: list[Matrix], seconds: float | None) -> Row:
    """Distances are the earth mover's, averaged over markers, in deviations of the uncorrected marker."""
    unit = np.mean([cells.std(axis=0) for cells in case.samples], axis=0)
    whole = [_quantiles(cells) / unit for cells in samples]
    pairs = list(combinations(case.judged(), 2))
    repeats = [(a, b) for a, b in pairs if case.donors[a] == case.donors[b] and case.batches[a] != case.batches[b]]
    everyone = combinations(range(len(samples)), 2)
    neighbours = [
        (a, b) for a, b in everyone if case.donors[a] != case.donors[b] and case.batches[a] == case.batches[b]
    ]
    within = ""
    if case.populations:
        within = f"{_within_populations(case, samples, repeats, unit):.3f}"
    return {
        "data": case.name,
        "correction": method,
        "between batches": f"{np.mean([np.abs(whole[a] - whole[b]).mean() for a, b in repeats]):.3f}",
        "within populations": within,
        "between donors": f"{np.mean([np.abs(whole[a] - whole[b]).mean() for a, b in neighbours]):.3f}",
        "rare cells found": f"{_rare_cells_found(case, samples):.0%}" if case.is_simulated else "",
        "rare contrast": f"{_rare_contrast(case, samples):.2f}" if case.is_simulated else "",
        "seconds": seconds or "",
    }


def _quantiles(cells: Matrix) -> Matrix:
    return np.sort(cells, axis=0)[(_PROBABILITIES * len(cells)).astype(int)]


def _within_populations(case: Case, samples: list[Matrix], pairs: list[tuple[int, int]], unit: Vector) -> float:
    """The distance between batches within each population, which counts the same whatever its size."""
    quantiles = {
        (sample, population): _quantiles(samples[sample][case.populations[sample] == population]) / unit
        for sample in case.judged()
        for population in np.flatnonzero(np.bincount(case.populations[sample]) >= _FEWEST_CELLS)
    }
    distances = [
        np.abs(quantiles[a, population] - quantiles[b, population]).mean()
        for a, b in pairs
        for sample, population in quantiles
        if sample == a and (b, population) in quantiles
    ]
    return float(np.mean(distances))


def _rare_cells_found(case: Case, samples: list[Matrix]) -> float:
    """Take as many cells as are planted, the nearest to their mean over all batches: the share that are right."""
    cells = np.concatenate([samples[sample] for sample in case.judged()])
    is_rare: Mask = np.concatenate([case.populations[sample] for sample in case.judged()]) == _RARE
    distances = np.square(cells - cells[is_rare].mean(axis=0)).sum(axis=1)
    return float(is_rare[np.argsort(distances)[: is_rare.sum()]].mean())


def _rare_contrast(case: Case, samples: list[Matrix]) -> float:
    """How far the planted cells lie from the population that they arise from, on the arcsinh scale."""
    cells = np.concatenate([samples[sample] for sample in case.judged()])
    populations = np.concatenate([case.populations[sample] for sample in case.judged()])
    return float(np.linalg.norm(cells[populations == _RARE].mean(axis=0) - cells[populations == _PARENT].mean(axis=0)))


def measure(peer: Path | None, data: Path | None) -> list[Row]:
    all_cases = list(cases(data))
    with TemporaryDirectory() as name, threadpool_limits(1):
        folder = Path(name)
        if peer:
            run_peer(peer, all_cases, folder)
        correct(all_cases[0])  # compiling is not timed
        results = [sorted(folder.glob(f"{number}.*.peer")) for number in range(len(all_cases))]
        return [row for case, paths in zip(all_cases, results, strict=True) for row in compare(case, paths)]


if __name__ == "__main__":
    from benchmarks.__main__ import print_table

    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the python of an environment that has cytonormpy")
    parser.add_argument("--data", type=Path, help="real data: holds batches/cytonorm_anchors and batches/hipc_sites")
    arguments = parser.parse_args()
    print_table(measure(arguments.peer, arguments.data))
