from pathlib import Path

from vopo.files import load, write_table
from vopo.populations.differences import Tested
from vopo.populations.ranking import rank_findings
from vopo.populations.records import PopulationNames
from vopo.populations.tables import finding_table
from vopo.records import load_record, save_record


def main(differences: list[Path], names: list[Path], findings: Path, table: Path) -> None:
    parts = [
        load_record(tested, Tested).named(load(chosen, PopulationNames))
        for tested, chosen in zip(differences, names, strict=True)
    ]
    ranked = rank_findings(parts)
    save_record(findings, ranked)
    write_table(table, finding_table(ranked))
