"""The report: one HTML file that holds its own figures, styles and scripts.

A section is a template in templates/, and any functions that arrange its records as tables.
"""

from base64 import b64encode
from collections.abc import Sequence
from datetime import datetime
from math import isfinite
from numbers import Integral
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from vopo.figures.canvas import METHOD_NAMES
from vopo.populations.findings import FDR
from vopo.report import atlas, evidence, populations, quality, tables
from vopo.report.findings import AnalysisFindings, CohortFindings
from vopo.report.settings import ReportedProject

_HERE = Path(__file__).parent
_ARRANGERS = [
    atlas.atlas_data,
    evidence.overview_rows,
    evidence.prediction_rows,
    populations.frequency_ranking,
    populations.key_rows,
    populations.state_ranking,
    quality.sample_rows,
    tables.importance_rows,
    tables.performance_rows,
    tables.screen_rows,
    tables.tracked_rows,
]


def render_report(
    project: ReportedProject, analyses: Sequence[AnalysisFindings], cohort: CohortFindings | None, made: datetime
) -> str:
    environment = Environment(
        loader=FileSystemLoader([_HERE / "templates", _HERE / "static"]),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {"number": format_number, "base64": lambda content: b64encode(content).decode()}
    environment.globals |= {arranger.__name__: arranger for arranger in _ARRANGERS}
    environment.globals |= {"FDR": FDR, "EMBEDDINGS": METHOD_NAMES}
    return environment.get_template("report.html").render(
        project=project, analyses=analyses, cohort=cohort, made=made, made_in_words=format_moment(made)
    )


def format_moment(moment: datetime) -> str:
    """With the offset, since zones share their abbreviations."""
    offset = f"{moment:%z}"
    zone = "UTC" if not moment.utcoffset() else f"UTC{offset[:3]}:{offset[3:5]}"
    return f"{moment:%Y-%m-%d} at {moment:%H:%M} {zone}"


def format_number(value: float) -> str:
    """Counts in full, and other numbers to about three figures."""
    if not isfinite(value):
        return "–"
    if isinstance(value, Integral) or value == 0 or abs(value) >= 99.95:
        return f"{value:z,.0f}"
    return f"{value:.1e}" if abs(value) < 1e-3 else f"{value:#.3g}"
