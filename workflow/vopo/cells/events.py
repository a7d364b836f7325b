"""Opening a sample's file, whether FCS or CSV."""

from hashlib import sha256
from pathlib import Path

from vopo.arrays import Matrix
from vopo.cells.delimited import read_csv_header
from vopo.cells.fcs import read_fcs_header
from vopo.cells.header import Header

CSV_SUFFIXES = (".csv", ".tsv", ".txt")


def read_header(path: Path, *, amplify_floats: bool = False) -> Header:
    if path.suffix.lower() in CSV_SUFFIXES:
        return read_csv_header(path)
    return read_fcs_header(path, amplify_floats=amplify_floats)


def digest(events: Matrix) -> str:
    """A short name for these values."""
    return sha256(events.tobytes()).hexdigest()[:16]


def digest_all_events(header: Header) -> str:
    whole = sha256()
    for block in header.store.blocks():
        whole.update(block.tobytes())
    return whole.hexdigest()
