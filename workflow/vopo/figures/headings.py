"""What a figure and its table call one difference."""

from textwrap import fill

from matplotlib.axes import Axes

from vopo.figures.style import points
from vopo.labels import shorten
from vopo.populations.findings import Comparison, Difference, Differences, Measure


def head_panel(axes: Axes, row: Difference, evidence: str, differences: Differences, *, letters: int = 30) -> None:
    """`letters` fit across the panel."""
    axes.set_title(f"{fill(shorten(row.label, 3 * letters - 10), letters)}\n{evidence}", size=points(7))
    unit = f"Mean {shorten(row.marker, 24)}" if row.marker else shorten(row.unit, 48)
    change = ", change" if differences.is_change else ""
    adjusted = ", adjusted" if differences.allowed_for else ""
    axes.set_ylabel(fill(f"{unit}{change}{adjusted}", 28), size=points(7.5))


def describe_evidence(test: Comparison) -> str:
    return f"p = {test.p_value:.2g}, FDR = {test.fdr:.2g}" if test.is_made else "too few cells to test"


def identify(row: Difference) -> dict[str, object]:
    return {
        "population": "" if row.population is None else row.id,
        "name": row.name,
        "cell_type": row.name if row.population is None else row.parent,
        "measure": {Measure.SHARE: "% of cells", Measure.SHARE_OF_PARENT: "% of parent"}.get(row.measure, row.marker),
    }
