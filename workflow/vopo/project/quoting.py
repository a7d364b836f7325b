"""A name as it must be typed in the config, for the files that vopo writes and the remedies that it suggests."""

import re
from collections.abc import Iterable

import yaml


def quoted(text: str) -> str:
    """As YAML reads it, inside a list too."""
    if re.fullmatch(r"[A-Za-z/][\w/.-]*", text) and yaml.safe_load(text) == text:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).strip()


def quoted_list(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(quoted, texts))}]"
