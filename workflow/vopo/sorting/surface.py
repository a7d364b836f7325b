"""Which markers can be stained on a living cell, as far as their names tell. The list is model-labelled."""

import re

from vopo.cells.names import antigens_in, fold, whole_word
from vopo.cells.roles import role_of

# Of folded names: transcription factors, enzymes, granules, the cytoskeleton, and chains that stay inside.
_INSIDE = re.compile(
    r"""fox[a-z]\d.* | tbet | tbx21 | eomes.* | gata\d | ror[gc].* | helios | aiolos | t?ikaros | tcf[17].* | tox
      | lef1 | bcl(?:\d|xl).* | blimp1? | irf\d | pax\d | pu1 | runx\d | batf | plzf | c?maf | c?myc | nur77 | sox\d+
      | oct[34].* | nanog | olig2 | p53 | p21 | tdt | rag[12] | mpo | myeloperoxidase | lysozyme | lactoferrin
      | arg(?:inase)?1? | inos | ido1? | zap70 | syk | (?:gra?n?z(?:yme|m)?|gzm|gr)[abkm] | perforin.* | prf1?
      | granulysin | gnly | cd68 | cd79a | cd179[ab] | vpreb | cd247 | cd3z(?:eta)? | ctla4 | cd152 | nestin | gfap
      | s100.* | tuj1 | vimentin | (?:pan)?(?:cyto)?keratin.* | panck | a?sma | b(?:eta)?catenin | histone.*
      | h3k\d.* | cycl?in[abde]\d? | pcna | idu | puromycin
      | (?:cy(?:to?)?|ic|[ci])(?:cd\d+[a-z]?|ig[agm]|kappa|lambda) | (?:ig[agm]|kappa|lambda)i""",
    re.VERBOSE,
)
_SAID_TO_BE_INSIDE = whole_word(r"intra(?:cellular)? | cyto(?:plasmic)? | ICS? | nuclear")
_OTHER_ANTIGENS = {"icos", "tim3", "lag3", "tigit", "ox40", "41bb", "klrg1", "nkg2a", "nkg2d", "btla", "gitr"}


def is_on_surface(marker: str, *, is_state: bool) -> bool:
    """A state marker is taken to be inside the cell unless it is named as a surface antigen is, like CD69 or PD-1."""
    if _INSIDE.fullmatch(fold(marker)) or _SAID_TO_BE_INSIDE.search(marker):
        return False
    if is_state or role_of(marker) == "state":
        return bool(antigens_in(marker)) or fold(marker) in _OTHER_ANTIGENS
    return True
