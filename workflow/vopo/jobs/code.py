"""The code that a job runs: its script, its params' classes, and all that they import."""

import re
from functools import cache
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from vopo.locations import LIBRARY, SCRIPTS

# Parsing every module would add a third of a second to each run.
_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_CLASS_IN_SETTINGS = re.compile(r'"class": "(vopo[\w.]*):')
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml"}
# These are imported by name, only where the settings choose their method.
_BY_METHOD = {"flowsom": "flowsom", "leiden": "igraph", "umap": "umap-learn"}


def script_of(rule: str) -> Path:
    return SCRIPTS / f"{rule}.py"


def describe_code(rule: str, settings: str) -> list[str]:
    """A checksum of the job's own code, and the version of each method's library that the settings choose."""
    # a param brings its methods along, though the script may import only its base class
    of_params = filter(None, map(_module_file, _CLASS_IN_SETTINGS.findall(settings)))
    chosen = [library for method, library in _BY_METHOD.items() if f'"{method}"' in settings]
    return [_checksum_of_code(frozenset([script_of(rule), *of_params])), *map(_version, chosen)]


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
