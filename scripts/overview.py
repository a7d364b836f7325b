from pathlib import Path

from vopo.evaluation.findings import Summary
from vopo.evaluation.summary import list_analyses
from vopo.records import load_record, save_record


def main(summaries: list[Path], names: list[str], overview: Path) -> None:
    by_name = {name: load_record(path, Summary) for name, path in zip(names, summaries, strict=True)}
    save_record(overview, list_analyses(by_name))
