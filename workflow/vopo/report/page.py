"""The report: one HTML file that holds its own figures, styles and scripts.

A section is a template in templates/, and any functions that arrange its records as tables.
"""

import re
from base64 import b64encode
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from vopo.explanation.reasons import Reasons
from vopo.figures.canvas import EMBEDDINGS
from vopo.figures.dots import joined_samples
from vopo.figures.settings import HOUSE, FigureStyle
from vopo.labels import class_label
from vopo.populations.findings import FDR
from vopo.report import atlas, cautions, evidence, populations, quality, sorting, tables, why
from vopo.report.numbers import format_number
from vopo.report.records import AnalysisRecords, CohortRecords
from vopo.report.settings import ReportedProject

_HERE = Path(__file__).parent
_ARRANGERS = [
    atlas.atlas_data,
    cautions.caution_holders,
    cautions.said_above,
    cautions.unsaid,
    class_label,
    evidence.overview_rows,
    evidence.prediction_rows,
    joined_samples,
    populations.frequency_ranking,
    populations.key_rows,
    populations.state_ranking,
    populations.test_keys,
    populations.type_rows,
    quality.sample_rows,
    sorting.strategy_rows,
    tables.importance_rows,
    tables.performance_rows,
    tables.screen_rows,
    tables.tracked_rows,
    why.decimals_for,
    why.largest_step,
    why.strip_of,
]


def render_report(
    project: ReportedProject,
    analyses: Sequence[AnalysisRecords],
    cohorts: Sequence[CohortRecords],
    style: FigureStyle,
    made: datetime,
) -> str:
    page = _templates().get_template("report.html")
    return page.render(
        project=project, analyses=analyses, cohorts=cohorts, style=style, made=made, made_in_words=format_moment(made)
    )


def render_reasons(reasons: Reasons, notes: Sequence[str]) -> str:
    """The page of `vopo predict`, without its doctype."""
    return _templates().get_template("why_page.html").render(reasons=reasons, notes=notes, style=HOUSE)


def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_HERE / "templates", _HERE / "static"]),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {
        "number": format_number,
        "typed": with_code,
        "base64": lambda content: b64encode(content).decode(),
    }
    environment.globals |= {arranger.__name__: arranger for arranger in _ARRANGERS}
    environment.globals |= {"FDR": FDR, "EMBEDDINGS": EMBEDDINGS}
    return environment


def format_moment(moment: datetime) -> str:
    """With the offset, since zones share their abbreviations."""
    offset = f"{moment:%z}"
    zone = "UTC" if not moment.utcoffset() else f"UTC{offset[:3]}:{offset[3:5]}"
    return f"{moment:%Y-%m-%d} at {moment:%H:%M} {zone}"


def with_code(text: str) -> Markup:
    """Cautions and notes put what users are to type between backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
