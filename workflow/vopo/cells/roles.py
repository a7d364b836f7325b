"""A first guess at whether a marker tells a cell's type or its state."""

import re

from vopo.cells.names import fold

_STATE = re.compile(
    r"""phospho.* | cleaved.* | c?casp.* | c?parp | ki67 | cyclin.* | [bi]r?du | g?h2ax | ikb.* | nfkb.*
      | stat\d[ab]? | erk\d* | akt | s6 | rps6 | creb | p38.* | mapkapk2 | 4ebp1
      | il\d+[abf]? | ifn(?:[abg]|alpha|gamma)? | tnf(?:a|alpha)? | gmcsf | mip1[ab] | tgfb1? | cd107a
      | p(?: stat\d | erk | akt | s6 | p38 | p53 | p65 | p90 | nfkb | creb | 4ebp | plc | syk | zap | btk | slp | lat
           | shp | src | lck | mek | mapk | jnk | rb | hh3 | h3 | histone | egfr | ikaros | ikk | tyr | mtor | ampk
           | smad | blnk | cbl | crkl | tbk | irf | gsk | jak | rsk | fak | pdk | itk | bad | atm | chk | cdk ).*""",
    re.VERBOSE,
)
_PHOSPHO = re.compile(r"p[-_ ]?[A-Z][A-Za-z\d]")


def role_of(marker: str) -> str:
    return "state" if _PHOSPHO.match(marker) or _STATE.fullmatch(fold(marker)) else "type"
