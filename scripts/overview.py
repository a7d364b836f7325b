from pathlib import Path

import pandas as pd

from vopo.evaluation.summary import list_analyses
from vopo.files import write_json, write_table
from vopo.job import Settings, run_job


def main(names: Settings, summaries: list[Settings], table: Path, overview: Path) -> None:
    rows = list_analyses(dict(zip(names["analyses"], summaries, strict=True)))
    write_table(table, pd.DataFrame(rows))
    write_json(overview, {"analyses": rows})


run_job(main)
