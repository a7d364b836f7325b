"""What a reader needs to repeat a run."""

import platform
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from vopo import __version__
from vopo.files import checksum
from vopo.planning.checked import CheckedProject
from vopo.project.config import typed_path
from vopo.project.sample_files import readable
from vopo.project.tubes import named_files

_PACKAGES = (
    *("numpy", "scipy", "scikit-learn", "numba", "pandas", "flowio", "flowutils", "flowkit"),
    *("matplotlib", "seaborn", "snakemake", "flowsom", "igraph", "umap-learn"),
)


@dataclass(frozen=True)
class Provenance:
    seed: int
    versions: dict[str, str]
    config: dict[str, Any]
    inputs: dict[str, dict[str, str]]
    """The checksum of each file that the config names."""
    samples: dict[str, str]
    """Each sample's file. Its checksum comes from the job that reads it anyway."""


def describe_run(project: CheckedProject) -> Provenance:
    config = project.config
    inputs = {text: typed_path(Path(), text) for text in named_files(config)}
    return Provenance(
        seed=config["seed"],
        versions={"vopo": __version__, **_installed_versions(), "python": platform.python_version()},
        config=config,
        inputs={text: {"sha256": checksum(path)} for text, path in inputs.items() if path.is_file()},
        samples={sample: readable(path) for sample, path in sorted(project.files.items())},
    )


def _installed_versions() -> dict[str, str]:
    versions = {}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
