from dataclasses import asdict
from pathlib import Path

from vopo.cells.cleaning.steps import Step
from vopo.clustering.centers import FileRecord
from vopo.files import load, write_json
from vopo.planning.provenance import Provenance


def main(centers: list[Path], provenance: Provenance, record: Path) -> None:
    files = (load(path, FileRecord) for path in centers)
    samples = {
        name: {
            "file": path,
            "sha256": file.sha256,
            "cells": file.counts.sum(),
            "outside_population": file.outside_population,
            "non_finite": file.non_finite,
            "gated_out": file.gated_out,
            "cleaned_out": dict(zip(Step, file.removed, strict=True)),
        }
        for (name, path), file in zip(provenance.samples.items(), files, strict=True)
    }
    write_json(record, asdict(provenance) | {"samples": samples})
