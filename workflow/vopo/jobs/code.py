"""The code that a job runs: its script, its params' classes, and all that they import."""

import re
from functools import cache
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from importlib.util import find_spec
from pathlib import Path

from vopo.jobs.job import Job
from vopo.locations import LIBRARY, SCRIPTS

# Parsing every module would add a third of a second to each run.
_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_CLASS_IN_SETTINGS = re.compile(r'"class": "(vopo[\w.]*):')
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml"}
_ESTIMATOR_IN_SETTINGS = re.compile(r'"classifier": "(\w+)[.:]')
# These extras are imported only where a setting or a wildcard names their method or format.
_BY_NAME = {"flowsom": "flowsom", "leiden": "igraph", "umap": "umap-learn", "h5ad": "anndata"}


def script_of(rule: str) -> Path:
    return SCRIPTS / f"{rule}.py"


def describe_code(job: Job) -> list[str]:
    """A checksum of the job's own code, and whatever its settings choose of other people's."""
    # a param brings its methods along, though the script may import only its base class
    of_params = filter(None, map(_module_file, _CLASS_IN_SETTINGS.findall(job.settings)))
    chosen = [
        library for name, library in _BY_NAME.items() if f'"{name}"' in job.settings or name in job.wildcards.values()
    ]
    return [
        _checksum_of_code(frozenset([script_of(job.rule), *of_params])),
        *map(_version, chosen),
        *map(_describe_package, _ESTIMATOR_IN_SETTINGS.findall(job.settings)),
    ]


def checksum_of_module(name: str) -> str:
    """Of one of vopo's modules, and all that it imports."""
    return _checksum_of_code(frozenset(filter(None, [_module_file(name)])))


@cache
def _describe_package(name: str) -> str:
    """An installed package by its version, and the user's own by its files."""
    spec = find_spec(name)
    if not spec:
        return name
    places = list(map(Path, spec.submodule_search_locations or [spec.origin or ""]))
    if all(place.parent.name in ("site-packages", "dist-packages") for place in places):
        return " ".join(map(_version, sorted(packages_distributions().get(name, []))))
    files = [file for place in places for file in (place, *place.rglob("*.py")) if file.is_file()]
    return " ".join(sorted(map(_checksum_of_file, files)))


@cache
def _checksum_of_code(roots: frozenset[Path]) -> str:
    modules, libraries = _all_imported(roots)
    files = {*modules, *(file for module in modules for file in _data_files(module.parent))}
    # by content alone, so that a wheel and a clone agree
    parts = [*sorted(map(_checksum_of_file, files)), *sorted(map(_version, libraries))]
    return sha256("\n".join(parts).encode()).hexdigest()


def _all_imported(roots: frozenset[Path]) -> tuple[set[Path], set[str]]:
    """vopo's own files that these reach, and the names of the other packages."""
    modules = set(roots)
    libraries = set()
    unread = list(roots)
    while unread:
        for name in _imported_names(unread.pop()):
            package = name.partition(".")[0]
            if package != "vopo":
                libraries.add(_DISTRIBUTIONS.get(package, package))
            elif (module := _module_file(name)) and module not in modules:
                modules.add(module)
                unread.append(module)
    return modules, libraries


@cache
def _imported_names(module: Path) -> list[str]:
    if module == LIBRARY / "__init__.py":  # it imports the public names only when they are asked for
        return []
    names = []
    for source, members, whole in _IMPORT.findall(module.read_text(encoding="utf-8")):
        names.append(source or whole)
        if source.startswith("vopo"):
            names += [f"{source}.{member}" for member in re.findall(r"\w+", members)]
    return names


@cache
def _module_file(name: str) -> Path | None:
    path = LIBRARY.joinpath(*name.split(".")[1:])
    candidates = [path / "__init__.py", path.with_suffix(".py")]
    return next(filter(Path.is_file, candidates), None)


@cache
def _data_files(package: Path) -> list[Path]:
    """Templates, styles and tables that lie in a package."""
    if package in (LIBRARY, SCRIPTS):
        return []
    files = (path for path in package.rglob("[!.]*") if "__pycache__" not in path.parts)
    return [path for path in files if path.suffix != ".py" and path.is_file()]


@cache
def _checksum_of_file(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


@cache
def _version(library: str) -> str:
    try:
        return f"{library} {version(library)}"
    except PackageNotFoundError:  # as the standard library's modules are not
        return library
