"""Gates to sort with, as the table, the figure, the report and the Gating-ML show them."""

from dataclasses import dataclass

from vopo.arrays import Matrix, Vector


@dataclass(frozen=True)
class Catch:
    purity: float
    """The share of the gated cells that are wanted. NaN if none is gated."""
    recovery: float
    """The share of the wanted cells that are gated. Users read `yield`, which Python keeps for itself."""


@dataclass(frozen=True)
class Bound:
    """From `low` up to, but not including, `high`, in the instrument's units. An open end is infinite."""

    marker: str
    low: float
    high: float

    def __str__(self) -> str:
        if self.high == float("inf"):
            return f"{self.marker} ≥ {self.low:,.10g}"
        below = f"{self.marker} < {self.high:,.10g}"
        return below if self.low == -float("inf") else f"{self.low:,.10g} ≤ {below}"


@dataclass(frozen=True)
class Axis:
    """One axis of a gate's plot. Places are on the transformed scale."""

    marker: str
    limits: Vector
    gate: Vector
    ticks: dict[float, float]
    """The place of each round value in the instrument's units. Empty where nothing was transformed."""


@dataclass(frozen=True)
class SortingGate:
    bounds: list[Bound]
    """One or two."""
    catch: Catch
    """Of this gate with those before it."""
    x: Axis
    y: Axis
    wanted: Matrix
    """The places of some of the wanted cells that reach this gate."""
    others: Matrix


@dataclass(frozen=True)
class Strategy:
    """The way to one cell type or population. All is measured on other cells than chose the gates."""

    subset: str
    """Its id."""
    label: str
    share: float
    """Of all cells, and so its purity before any gate."""
    measured_cells: int
    """How many of its cells the measures rest on."""
    gates: list[SortingGate]
    """Empty if no surface marker enriches it."""
    without_clean_up: Catch
    """Among all of the files' events."""
    in_other_subjects: Catch
    """Of gates that were chosen in the same way on half of the subjects."""
    inner_markers: list[str]
    """The intracellular markers that set it apart where surface markers do not."""
    caution: str


@dataclass(frozen=True)
class Strategies:
    strategies: list[Strategy]
    """In the findings' order."""
    left_out: list[str]
    """The markers that are taken for intracellular."""
