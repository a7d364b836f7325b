"""FCS files written byte by byte, without flowio, so that they can break the standard as vendors do."""

import numpy as np

from vopo.cells.survey import survey_cohort
from vopo.project.panel import Marker

TEXT_START = 58
DATA_START = 4096
METALS = {"Nd143Di": "CD3", "Nd145Di": "CD4", "In115Di": "CD45"}
DYES = {"FITC-A": "CD3", "PE-A": "CD4", "APC-A": "CD45"}


def fcs_bytes(values, channels=None, keywords=None, *, kind="F", bits=None, order="little", delimiter="/", **faults):
    """`channels` maps $PnN to $PnS, and a keyword set to None is left out. `kind` may have a letter per channel.

    The faults: `header` and `text` (the range of DATA that each gives), `closing` (what ends the TEXT), `version`
    and `encoding`.
    """
    values = np.asarray(values)
    channels = channels or {f"C{column}": "" for column in range(values.shape[1])}
    bits = bits or [64 if each == "D" else 32 for each in kind.ljust(len(channels), kind[0])]
    data = _data(values, kind, bits, order)
    true_range = (DATA_START, DATA_START + len(data) - 1)
    begin, end = faults.get("text", true_range)
    pairs = {"$BEGINDATA": begin, "$ENDDATA": end, "$MODE": "L", "$DATATYPE": kind[0], "$NEXTDATA": 0}
    pairs |= {"$BYTEORD": "1,2,3,4" if order == "little" else "4,3,2,1", "$PAR": len(channels), "$TOT": len(values)}
    for n, ((name, label), size) in enumerate(zip(channels.items(), bits, strict=True), start=1):
        own_kind = kind[n - 1 : n] or kind
        pairs |= {f"$P{n}B": size, f"$P{n}R": 2**size if own_kind == "I" else 1024, f"$P{n}E": "0,0"}
        pairs |= {f"$P{n}DATATYPE": None if own_kind == kind[0] else own_kind}
        pairs |= {f"$P{n}S": label or None, f"$P{n}N": name}
    words = [str(word) for pair in (pairs | (keywords or {})).items() if pair[1] is not None for word in pair]
    text = "".join(delimiter + word.replace(delimiter, 2 * delimiter) for word in words)
    encoded = (text + faults.get("closing", delimiter)).encode(faults.get("encoding", "utf-8"))
    offsets = (TEXT_START, TEXT_START + len(encoded) - 1, *faults.get("header", true_range), 0, 0)
    header = f"FCS{faults.get('version', '3.1')}    " + "".join(f"{offset:>8}" for offset in offsets)
    assert len(header) + len(encoded) <= DATA_START
    return (header.encode() + encoded).ljust(DATA_START) + data


def _data(values, kind, bits, order):
    if len(kind) > 1:
        columns = [_data(values[:, [at]], kind[at], [size], order) for at, size in enumerate(bits)]
        return np.hstack([np.frombuffer(data, "u1").reshape(len(values), -1) for data in columns]).tobytes()
    if kind != "I":
        return values.astype(("<" if order == "little" else ">") + ("f8" if kind == "D" else "f4")).tobytes()
    widths = [(size + 7) // 8 for size in bits]
    return b"".join(int(x).to_bytes(width, order) for row in values for x, width in zip(row, widths, strict=True))


def write_fcs(path, *arguments, **options):
    path.write_bytes(fcs_bytes(*arguments, **options))
    return path


def stained(seed=0, events=300, markers=3):
    """Raw intensities: noise around zero, and a bright third of the cells in each channel."""
    random = np.random.default_rng(seed)
    bright = random.lognormal(9, 0.5, (events, markers)) * (random.random((events, markers)) < 1 / 3)
    return (bright + random.normal(0, 50, (events, markers))).astype(np.float32)


def spillover_keyword(channels, matrix):
    return ",".join(map(str, [len(channels), *channels, *np.ravel(matrix)]))


def panel_of(channels, cofactor=None):
    return [Marker(channel, marker, "type", cofactor) for channel, marker in channels.items()]


def survey(paths, panel, atlas_gates=None, **settings):
    settings = {"compensate": "auto", "transform": "auto", "gates": {}, "clean": ["none"], "clean_gates": {}} | settings
    return survey_cohort({path.stem: path for path in paths}, panel, settings, atlas_gates or {}, paths[0].parent)
