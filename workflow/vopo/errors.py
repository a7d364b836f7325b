"""The one error that users are meant to read, and help in wording it."""

import errno
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Something that the user can mend. Each problem says where, what, and what to do."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n\n".join(problems))
        self.problems = problems


@contextmanager
def explained() -> Iterator[None]:
    """End the program with a message, not a traceback, on a failure that the user can mend."""
    try:
        yield
    except (InputError, OSError, MemoryError) as error:
        if message := explanation(error):
            sys.exit(message)
        raise


def explanation(error: Exception) -> str | None:
    """What to tell the user of a failure that they can mend. None for any other."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "It ran out of memory. Run fewer jobs at once with --cores, or where there is more memory."
    if not isinstance(error, OSError):
        return None
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return f"{error.filename}: permission denied. Change its permissions, or work in a folder of your own."
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"There is no room to write ({error.strerror}). Free some disk space and run again: nothing is lost."
    if error.errno in (errno.ENOTDIR, errno.EEXIST):
        return f"{error.filename}: a file or a broken link stands where a folder is needed. Move it, or mend the link."
    return None


def nearest_hint(word: str, choices: Iterable[str]) -> str:
    """A sentence, with its leading space, that suggests the choice most like `word`; empty if none is."""
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(word.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[matches[0]]}"?' if matches else ""


def listed(names: Iterable[object], most: int = 6) -> str:
    """The first few names, and how many more there are."""
    texts = [str(name) for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def missing_extra(module: str, extra: str) -> InputError:
    return InputError(
        f"This needs the package {module}, which is not installed.\n"
        f'In your clone of vopo, run: pip install ".[{extra}]"'
    )


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise missing_extra(module, extra) from None
