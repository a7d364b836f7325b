"""Where the page says each caution and note, so that it says none twice."""

from collections.abc import Sequence

from vopo.report.findings import AnalysisFindings


def shared_cautions(analyses: Sequence[AnalysisFindings]) -> dict[str, list[str]]:
    """Those that several analyses have, each with their names."""
    holders: dict[str, list[str]] = {}
    for analysis in analyses:
        for caution in dict.fromkeys(analysis.row.cautions):
            holders.setdefault(caution, []).append(analysis.name)
    return {caution: names for caution, names in holders.items() if len(names) > 1}


def unsaid(notes: Sequence[str], analyses: Sequence[AnalysisFindings]) -> list[str]:
    cautions = {caution for analysis in analyses for caution in analysis.row.cautions}
    return [note for note in dict.fromkeys(notes) if note not in cautions]
