"""The clean-up on simulated truth and on real files, its time step beside PeacoQC, and what it adds to clustering."""

import time
import tracemalloc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from vopo import read_fcs
from vopo.arrays import Mask, Matrix
from vopo.cells.cleaning.steps import Step
from vopo.cells.draft import draft_panel
from vopo.cells.events import read_header
from vopo.cells.load import Cells, load_cells
from vopo.cells.reading import Reading, plan_reading
from vopo.clustering.centers import cluster_file
from vopo.project.panel import Marker, read_panel
from vopo.simulation.raw import CELL, TISSUES, RawFile, RawScenario, simulate_raw_file

Row = dict[str, Any]
SEEDS = 4
INSTRUMENTS: list[Literal["flow", "mass"]] = ["flow", "mass"]
DISTURBANCES: list[Literal["clog", "burst", "shift"]] = ["clog", "burst", "shift"]
UNLABELLED_VIABILITY = {"activation": "Alexa Fluor 405-A"}


def measure(data: Path | None) -> Iterator[list[Row]]:
    with TemporaryDirectory() as folder, threadpool_limits(1):
        path = Path(folder) / "simulated.fcs"
        yield [on_simulated_truth(path, *pair) for pair in product(INSTRUMENTS, TISSUES)]
        if data:
            yield [row for folder in sorted((data / "raw").iterdir()) for row in on_raw_files(folder)]
            folders = [
                *data.glob("cohorts/*/"),
                *data.glob("batches/*/"),
                *data.glob("workspaces/*/"),
                data / "labelled",
            ]
            yield [on_gated_files(folder) for folder in sorted(folders)]
        yield [*beside_peacoqc(path), *(real_beside_peacoqc(data / "raw/flowai_bcells") if data else [])]
        yield [cost(path, *sizes) for sizes in product(INSTRUMENTS, [(50_000, 20), (350_000, 35)])]


def readings(paths: list[Path], steps: Sequence[str], panel: list[Marker] | None = None) -> list[Reading]:
    """As `vopo init` would set the files up."""
    draft = draft_panel(paths)
    panel = panel or draft.panel
    if channel := UNLABELLED_VIABILITY.get(paths[0].parent.name):
        panel = [Marker(channel, "viability", "ignore") if row.channel == channel else row for row in panel]
    settings: dict[str, Any] = {"transform": draft.transform, "spillover": draft.compensate, "gates": {}}
    return [plan_reading(read_header(path), panel, clean=steps, **settings) for path in paths]


def kept(cells: Cells) -> Mask:
    return np.isin(np.arange(cells.events), cells.rows)


def percent(mask: Mask) -> str:
    return f"{mask.mean():.1%}" if len(mask) else ""


def on_simulated_truth(path: Path, instrument: Literal["flow", "mass"], tissue: str) -> Row:
    """The mean over files, and the worst file."""
    rights = defaultdict(list)
    for seed, disturbance in enumerate(DISTURBANCES * SEEDS, start=100):
        file = simulate_raw_file(RawScenario(instrument, tissue, disturbance=disturbance), seed)
        is_kept = kept(load_cells(file.write(path), readings([path], list(Step))[0]))
        for kind in set(file.truth):
            rights[kind].append(np.mean(is_kept[file.truth == kind] == (kind == CELL)))
    row = {"instrument": instrument, "tissue": tissue}
    for kind in [CELL, *Step]:
        shares = 100 * np.array(rights[kind])
        row["cells kept" if kind == CELL else kind] = f"{shares.mean():.1f} ({shares.min():.1f})" if len(shares) else ""
    return row


def on_raw_files(folder: Path) -> Iterator[Row]:
    paths = sorted(folder.glob("*.fcs"))
    labels = pd.read_csv(folder / "labels.tsv", sep="\t") if (folder / "labels.tsv").exists() else None
    for path, reading in zip(paths, readings(paths, list(Step)), strict=True):
        cells = load_cells(path, reading)
        row = {"file": f"{folder.name}/{path.stem}"}
        row |= {step: f"{count / cells.events:.1%}" for step, count in zip(Step, cells.removed, strict=True)}
        row |= {"agreement": "", "labelled cells kept": "", "beads kept": ""}
        if labels is not None:
            is_cell = (labels[labels.file == path.name] if "file" in labels else labels).iloc[:, -1].to_numpy() == CELL
            row["agreement"] = percent(kept(cells) == is_cell)
            row["labelled cells kept"] = percent(kept(cells)[is_cell])
        events = read_fcs(path)
        if "Ce140Di" in events:
            is_bead = ((events["Ce140Di"] > 200) & (events["Lu175Di"] > 200)).to_numpy()
            row["beads kept"] = f"{kept(cells)[is_bead].sum()} of {is_bead.sum()}"
        yield row


def on_gated_files(folder: Path) -> Row:
    paths = sorted(folder.rglob("*.fcs"))
    panel = read_panel(folder / "panel.tsv") if (folder / "panel.tsv").exists() else None
    if panel:
        panel = [replace(row, cofactor=row.cofactor or 5) for row in panel]
    files = [load_cells(*pair) for pair in zip(paths, readings(paths, list(Step), panel), strict=True)]
    removed = np.array([file.removed.sum() for file in files])
    events = np.array([file.events for file in files])
    return {
        "files": f"{folder.name} ({len(files)})",
        "lost": f"{removed.sum() / events.sum():.2%}",
        "most in a file": f"{(removed / events).max():.1%}",
    }


def peacoqc_keeps(values: Matrix) -> Mask:
    """With its default settings, on the transformed markers that vopo's step sees."""
    import peacoqc
    import polars

    names = [f"FL{column}-A" for column in range(values.shape[1])]
    frame = polars.DataFrame(dict(zip(names, values.T, strict=True)))
    return np.array(peacoqc.run_qc(frame, names, dict.fromkeys(names, (-20.0, 20.0))).good_cells)


def both_time_steps(path: Path) -> dict[str, tuple[Mask, float]]:
    """What each keeps, and the processor's seconds beyond reading the file."""
    (reading,) = readings([path], [Step.TIME])
    times = [time.process_time()]
    values = load_cells(path, replace(reading, cleaning=None)).values
    times.append(time.process_time())
    cells = load_cells(path, reading)
    times.append(time.process_time())
    by_peacoqc = peacoqc_keeps(values)
    times.append(time.process_time())
    read, ours, theirs = np.diff(times)
    return {"vopo": (kept(cells), ours - read), "PeacoQC": (by_peacoqc, theirs)}


def comparison_row(name: str, files: list[tuple[dict[str, tuple[Mask, float]], Mask, Mask]]) -> Row:
    """Each file comes with its disturbed events, and its steady ones."""
    row: Row = {"files": name}
    for method in ("vopo", "PeacoQC"):
        row[f"{method}: disturbed removed"] = percent(np.concatenate([~by[method][0][bad] for by, bad, _ in files]))
        row[f"{method}: steady kept"] = percent(np.concatenate([by[method][0][good] for by, _, good in files]))
    row["PeacoQC's time / vopo's"] = sum(by["PeacoQC"][1] for by, *_ in files) / sum(by["vopo"][1] for by, *_ in files)
    return row


def beside_peacoqc(path: Path) -> Iterator[Row]:
    peacoqc_keeps(np.random.default_rng(0).normal(size=(5_000, 2)))  # its import is not timed
    for share, disturbance in [*product([0.08], DISTURBANCES), (0.0, DISTURBANCES[0])]:
        files = []
        for seed, instrument in enumerate(INSTRUMENTS * SEEDS, start=100):
            faults = RawScenario().faults | {"time": share, "margins": 0}
            file = simulate_raw_file(
                RawScenario(instrument, events=50_000, faults=faults, disturbance=disturbance), seed
            )
            files.append((both_time_steps(file.write(path)), file.truth == Step.TIME, file.truth != Step.TIME))
        yield comparison_row(f"simulated, {disturbance if share else 'steady'}", files)


def real_beside_peacoqc(folder: Path) -> Iterator[Row]:
    """By the seconds at which the rate begins to rise, and at which it collapses. What lies between is not scored."""
    for name, rise, collapse in [("Bcells1", 20, 27), ("Bcells2", 11, 20), ("Bcells3", np.inf, np.inf)]:
        seconds = read_fcs(folder / f"{name}.fcs")["Time"].to_numpy() / 100
        yield comparison_row(name, [(both_time_steps(folder / f"{name}.fcs"), seconds > collapse, seconds < rise)])


def cost(path: Path, instrument: Literal["flow", "mass"], size: tuple[int, int]) -> Row:
    """Both times are of the whole file, so that clustering fewer cells hides nothing."""
    events, markers = size
    file = simulate_raw_file(RawScenario(instrument, events=events), seed=100)
    stains = [name for name, label in zip(file.channels, file.labels, strict=True) if label.startswith("CD")]
    copied = {f"Copy{number}": stains[number % len(stains)] for number in range(markers - len(stains))}
    random = np.random.default_rng(0)
    copies = {name: file.channels[stain] * random.lognormal(0, 0.3, events) for name, stain in copied.items()}
    RawFile(file.channels | copies, [*file.labels, *copies], file.truth).write(path)
    panel = [Marker(name, name, "type", 5 if instrument == "mass" else 150) for name in copies]
    panel += [
        Marker(name, label, "type", panel[0].cofactor)
        for name, label in zip(file.channels, file.labels, strict=True)
        if name in stains
    ]
    reading = plan_reading(read_header(path), panel, transform="auto", gates={}, spillover="none", clean=list(Step))
    plain = replace(reading, cleaning=None)

    def seconds(work: Any, reading: Reading, **settings: Any) -> float:
        times = []
        for _ in range(3):
            start = time.process_time()
            work(path, reading, **settings)
            times.append(time.process_time() - start)
        return min(times)

    def peak(reading: Reading) -> int:
        tracemalloc.start()
        load_cells(path, reading)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    clustering = seconds(cluster_file, plain, method="kmeans", centers=1000, standardise=False, seed=1)
    cleaning = seconds(load_cells, reading) - seconds(load_cells, plain)
    return {
        "file": f"{instrument}, {events:,} x {markers}",
        "clustering (s)": clustering,
        "clean-up (s)": cleaning,
        "added time": f"{cleaning / clustering:.0%}",
        "added memory / the cells'": (peak(reading) - peak(plain)) / (4 * events * markers),
    }
