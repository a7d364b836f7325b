"""model.vopo, in any format that was released."""

import zlib
from pathlib import Path
from zipfile import BadZipFile

from vopo import __version__
from vopo.errors import InputError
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
        raise InputError(f"{path}: there is no such file. A project's models are results/analyses/NAME/model.vopo.")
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
        raise InputError(
            f"{path} is damaged, or is not a vopo model. Copy it again from the project that made it."
        ) from None
