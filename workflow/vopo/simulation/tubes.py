"""A cohort of several tubes, made by dividing each file of a cohort that has one."""

from collections.abc import Collection, Mapping
from pathlib import Path

import flowio
import numpy as np

from vopo.arrays import random_stream
from vopo.cells.events import read_header
from vopo.cells.names import marker_of


def divide_file(path: Path, withheld: Mapping[Path, Collection[str]], seed: int) -> None:
    """Each new file gets cells of its own, and every channel but those of the markers that are withheld from it."""
    header = read_header(path)
    events = header.store.first(header.events)
    tube_of = random_stream(seed, "tubes").permutation(len(events)) % len(withheld)
    for tube, (target, markers) in enumerate(withheld.items()):
        columns = [column for column, channel in enumerate(header.channels) if marker_of(channel) not in markers]
        channels = [header.channels[column] for column in columns]
        values = events[np.ix_(tube_of == tube, columns)]
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as stream:
            names = [channel.name for channel in channels]
            flowio.create_fcs(stream, values.ravel().tolist(), names, [channel.label for channel in channels])
