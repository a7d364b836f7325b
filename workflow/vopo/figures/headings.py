"""What a figure and its table call one difference."""

from textwrap import fill

from matplotlib.axes import Axes

from vopo.figures.style import points
from vopo.labels import shorten
from vopo.populations.findings import Comparison, Difference, Measure


def head_panel(axes: Axes, row: Difference, evidence: str, *, is_change: bool) -> None:
    axes.set_title(f"{fill(shorten(row.label, 80), 30)}\n{evidence}", size=points(7))
    axes.set_ylabel(fill(shorten(row.unit, 48) + (", change" if is_change else ""), 28), size=points(7.5))


def describe_evidence(test: Comparison) -> str:
    return f"p {test.p_value:.2g}, FDR {test.fdr:.2g}" if test.is_made else "too few cells to test"


def identify(row: Difference) -> dict[str, object]:
    return {
        "population": "" if row.population is None else row.id,
        "name": row.name,
        "cell_type": row.name if row.population is None else row.parent,
        "measure": {Measure.SHARE: "% of cells", Measure.SHARE_OF_PARENT: "% of parent"}.get(row.measure, row.marker),
    }
