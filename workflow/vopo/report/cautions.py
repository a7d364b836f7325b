"""Where the page says each caution and note, so that it says none twice."""

from collections import Counter
from collections.abc import Sequence

from vopo.report.records import AnalysisRecords


def caution_holders(analyses: Sequence[AnalysisRecords]) -> dict[str, list[str]]:
    """Each caution with the analyses that have it. It stands under the first."""
    holders: dict[str, list[str]] = {}
    for analysis in analyses:
        for caution in dict.fromkeys(analysis.row.cautions):
            holders.setdefault(caution, []).append(analysis.name)
    return holders


def said_above(analysis: str, holders: dict[str, list[str]]) -> Counter[str]:
    """How many of an analysis's cautions stand under each earlier one."""
    return Counter(first for first, *others in holders.values() if analysis in others)


def unsaid(notes: Sequence[str], analyses: Sequence[AnalysisRecords]) -> list[str]:
    cautions = {caution for analysis in analyses for caution in analysis.row.cautions}
    return [note for note in dict.fromkeys(notes) if note not in cautions]
