"""The settings of features, apart from the code that follows them, which is slow to import."""

from dataclasses import dataclass

KINDS = ("frequency", "functional")
SELECTIONS = ("both_ends", "largest")


@dataclass(frozen=True)
class FeatureChoice:
    kinds: list[str]
    """Some of KINDS."""
    keep: int
    """Metaclusters per solution."""
    selection: str
    """One of SELECTIONS."""
