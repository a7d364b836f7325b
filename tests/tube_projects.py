"""Tiny simulated projects of several tubes, for tests of everything that happens before clustering."""

from itertools import product

import flowio
import numpy as np

from small_project import write, write_config

PANELS = {"T": ["CD45", "CD3", "CD4", "CD8", "pSTAT5"], "B": ["CD45", "CD19", "CD20", "CD27", "IgD"]}
SUBJECTS = [f"p{number}" for number in range(8)]


def write_file(path, markers, seed, events=60, **keywords):
    path.parent.mkdir(parents=True, exist_ok=True)
    values = np.random.default_rng(seed).exponential(200, (events, len(markers)))
    with path.open("wb") as stream:
        flowio.create_fcs(stream, values.ravel().tolist(), channels_of(markers), markers, keywords)
    return path


def channels_of(markers):
    return [f"Nd{142 + number}Di" for number in range(len(markers))]


def rows_of(tubes=PANELS, **columns):
    """A row for each subject, tube and combination of the columns' values. Odd subjects are cases."""
    return [
        {"sample": "_".join([subject, *values, tube]), "subject": subject, "tube": tube}
        | {"group": ["control", "case"][int(subject[1:]) % 2]}
        | dict(zip(columns, values, strict=True))
        for subject, tube, *values in product(SUBJECTS, tubes, *columns.values())
    ]


def write_rows(path, rows):
    header = list(dict.fromkeys(name for row in rows for name in row))
    lines = [header, *([str(row.get(name, "")) for name in header] for row in rows)]
    return write(path, "\n".join(map("\t".join, lines)) + "\n")


def write_tubes(folder, rows, analysis=None, small=(), **top):
    for seed, row in enumerate(rows):
        markers = PANELS.get(row["tube"], PANELS["T"])
        write_file(folder / f"fcs/{row['sample']}.fcs", markers, seed, 5 if row["sample"] in small else 60)
    write_rows(folder / "config/samples.tsv", [row | {"file": f"../fcs/{row['sample']}.fcs"} for row in rows])
    for tube, markers in PANELS.items():
        panel = [
            {"channel": channel, "marker": marker, "role": "state" if marker == "pSTAT5" else "type"}
            for channel, marker in zip(channels_of(markers), markers, strict=True)
        ]
        write_rows(folder / f"config/panel_{tube}.tsv", panel)
    panels = {"panel": {tube: f"config/panel_{tube}.tsv" for tube in PANELS}}
    write_config(folder, analysis or {}, **panels | top)
    return folder
