"""Which of the panel's markers is the one that a rule names."""

import re
from collections.abc import Sequence

from vopo.cells.names import antigens_in, fold

# A line per antigen. Case, spaces, punctuation and Greek letters need no entry.
_NAMES = """
CD3 CD3e CD3epsilon
CD8 CD8a CD8alpha
CD8b CD8beta
TCRab TCRb TCRbeta TCRalphabeta abTCR
TCRgd gdTCR TCRgammadelta TCRd TCRdelta gdT
Vd2 TCRVd2 Vd2TCR Vdelta2 TCRVdelta2
Va7.2 TCRVa7.2 Va7.2TCR Valpha7.2 TCRValpha7.2 TCRVa7 Va7
CCR7 CD197
CD62L L-selectin SELL
CD25 IL-2Ra IL-2R IL2Ralpha
CD127 IL-7Ra IL-7R IL7Ralpha
CD161 KLRB1
CD45 CD45.2 LCA PTPRC panCD45
B220 CD45R
CD20 MS4A1
CD10 CALLA
CD138 Syndecan-1
IgM sIgM IgMs
IgD sIgD
CD56 NCAM NCAM1
NK1.1 CD161c
NKp46 CD335
CD49b DX5
CD16 CD16a FcgRIII FcgRIIIa
CD16/32 CD16/CD32 CD32/16 FcgRII/III
CD64 FcgRI
CD11b Mac-1 ITGAM
CD11c ITGAX
CD66b CD66 CD66abce CD66ace CEACAM8
CD123 IL-3R IL-3Ra IL3Ralpha
CD1c BDCA-1
CD303 BDCA-2
CD317 PDCA-1 BST2
HLA-DR MHCII MHC2 MHCclassII I-A/I-E I-Ab HLA-DR/DP/DQ
CD115 CSF1R M-CSFR
SiglecF CD170
CD117 c-Kit Kit
Sca1 Ly6A/E Ly6A
CD235a CD235 CD235ab GlycophorinA GlyA
"""
_USUAL = {fold(name): fold(line.split()[0]) for line in _NAMES.splitlines() for name in line.split()}
_PARTS = re.compile(r"[\s_/,;:()+&|]+|(?<=anti)-|-(?=CD\d|C+X?C?R\d)", re.IGNORECASE)
_MIXTURE = re.compile(r"dump|lin(?:eage)?|or|and|\d+", re.IGNORECASE)


def antigen(name: str) -> str:
    """What all of an antigen's names and spellings have in common."""
    return _USUAL.get(fold(name), fold(name))


def find_antigens(markers: Sequence[str], columns: Sequence[int]) -> dict[str, int]:
    """The column of each antigen among these. A marker's whole name counts before a part of one."""
    found: dict[str, int] = {}
    for column in reversed(columns):
        found |= dict.fromkeys(_within(markers[column]), column)
    return found | {antigen(markers[column]): column for column in reversed(columns)}


def _within(marker: str) -> set[str]:
    """CCR7 in `CD197 (CCR7)` or `anti-CCR7`. Nothing in a channel that holds several antigens, as `CD14/CD19` does."""
    parts = [part for part in _PARTS.split(marker) if part]
    if fold(marker) in _USUAL or any(map(_MIXTURE.fullmatch, parts)):
        return set()
    named = {antigen(part) for part in parts if fold(part) in _USUAL or antigens_in(part)}
    return named if len(named) == 1 else set()
