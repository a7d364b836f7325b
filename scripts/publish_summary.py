from pathlib import Path

from vopo.evaluation.findings import Overview, Summary
from vopo.evaluation.published import published_summary
from vopo.files import write_json
from vopo.records import load_record


def main(summary: Path, overview: Path, analysis: str, published: Path) -> None:
    (row,) = (row for row in load_record(overview, Overview).analyses if row.analysis == analysis)
    write_json(published, published_summary(load_record(summary, Summary), row))
