"""model.vopo, in any format that was released."""

import zlib
from pathlib import Path
from zipfile import BadZipFile

from vopo import __version__
from vopo.errors import InputError, listed
from vopo.model import contents
from vopo.model.archive import open_archive, write_archive
from vopo.model.model import Model

FORMAT = 2
_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    LookupError,
    TypeError,
    ValueError,
    OverflowError,
    AttributeError,
    RuntimeError,
)


def save_model(path: Path, model: Model) -> None:
    entries = contents.entries(model)
    write_archive(path, {"format": FORMAT, "written_by": f"vopo {__version__}", **entries.description}, entries.arrays)


def read_model(path: Path) -> Model:
    if not path.is_file():
        found = "it is a folder" if path.is_dir() else "there is no such file"
        models = listed(sorted(path.glob("results/analyses/*/model.vopo"))) or "results/analyses/NAME/model.vopo"
        raise InputError(f"{path}: {found}. Name a project's model, such as {models}.")
    try:
        with open_archive(path) as archive:
            version = archive.description()["format"]
            if version > FORMAT:
                raise InputError(
                    f"{path} is a model of format {version}, and this vopo reads up to format {FORMAT}. Upgrade vopo."
                )
            return contents.read(archive)
    except (InputError, PermissionError):
        raise
    except MemoryError:
        raise InputError(f"{path} does not fit in memory, or is damaged. Use more memory, or copy it again.") from None
    except _DAMAGE:
        remedy = (
            "Copy it again from the project that made it." if path.suffix == ".vopo" else "Name the model.vopo first."
        )
        raise InputError(f"{path} is damaged, or is not a vopo model. {remedy}") from None
