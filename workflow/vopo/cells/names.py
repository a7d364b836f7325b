"""What the names of channels and markers say, under their many spellings."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from vopo.cells.header import Channel


def whole_word(pattern: str) -> re.Pattern[str]:
    """Match in any case, between anything but letters and digits. Unlike in `\\b`, an underscore separates."""
    return re.compile(rf"(?<![a-z\d])(?:{pattern})(?![a-z\d])", re.IGNORECASE | re.VERBOSE)


_LIGHT = "(?:ArAr|Se|Kr|Sr|Zr|Nb|Mo|Ru)"
_HEAVY = (
    "(?:Mo|Ru|Rh|Pd|Ag|In|Sn|Sb|Te|Xe|Cs|Ba|La|Ce|Pr|Nd|Pm|Sm|Eu|Gd|Tb|Dy|Ho|Er|Tm|Yb|Lu|Hf|Ta|Re|Os|Ir|Pt|Au|Hg|Tl|Pb"
    "|Bi|BCKG)"
)
_MASS = r"(?:1\d\d|20\d)"
# Cadmium's case matters: Cd116 is a metal, and CD116 a marker. R puts an X before a name that starts with a digit.
_METAL = whole_word(
    rf"""(?: {_HEAVY}{_MASS} | X?{_MASS}(?:{_HEAVY}|Cd) | (?-i:Cd)1[01]\d | CD1[01]\d(?=D[id])
           | {_LIGHT}[7-9]\d | X?[7-9]\d{_LIGHT} | Y89 | X?89Y | I127 | X?127I | 1\d\d:1\d\d ) (?:\)?D[id])?"""
)
_COLOUR = r"(?: (?:Ultra|Deep|Far)?[ ]?(?:Violet|Red) | UV | Blue | Green | Yellow(?:[ -]?Green)? | Orange | N?IR )"
_WAVELENGTH = r"[3-8]\d\d"
_DYE = whole_word(
    rf"""(?: (?:R-)?(?:PE|APC|PerCP)
             (?:[-/ ._]?(?: Cy(?:anine)?[ ]?\d(?:[-._]?5)? | H7 | TR | Dazzle(?:[ ]?594)?
                        | [A-Z]{{1,3}}{_WAVELENGTH} ))?
           | (?:R-)?phycoerythrin | allophycocyanin | FITC | ECD | RD1 | PC[57](?:[.]5)? | Cy[357](?:[.]5)? | AmCyan
           | KrO | Krome[ ]?Orange | (?:Texas|Tx)[ ._]?Red | (?:Pac(?:ific)?|Cascade)[ ._]?(?:Blue|Orange|Green|Yellow)
           | (?<=[A-Z]\d\d\d-)PB | ^PB(?=-[AHW]$) | Vio(?:Blue|Green) | (?:BD[ ])?(?:Horizon[ ])?V(?:450|500) | R718
           | (?: \(?BU?V\)? | BB | R[BYRV] | A[AFxF]? | APCA | [Ce]F | SB(?:UV|[VBYR])? | PB | KO | QD | Qdot | DyLight
               | Fire | (?:Super|Vio)[ ]?Bright(?:[ ]?[VBR])? | Vio(?:[ ]?[BR])? | Alexa(?:[ ._]?Fluor)?
               | (?: Brilliant | Spark(?:[ ]?Plus)? | Star[ ]?Bright | Real | Kiravia | (?:e|c|i|m|Nova)[ ]?Fluor )
                 [™®]?[ ._]?(?:{_COLOUR}|[A-Z]{{0,3}})
             ) [™®]?[ ._]?{_WAVELENGTH} (?:[-/]\d{{2,3}}S)?
         ) (?:[-.][AHW])?"""
)
# What only ever names a detector, wherever it stands: FL5, 530/30, 450/50Violet, B525, Violet610, 405CH7, UV1 (375).
# Y701 after a name is a tyrosine.
_DETECTOR = whole_word(
    rf"""FL[ _]?\d+ (?:[ ]red)? | (?:UV|YG|ImgB|[BVR])\d\d?[ ]\({_WAVELENGTH}\) | X?{_WAVELENGTH}CH\d+
       | (?:L\d[ ])? (?:{_WAVELENGTH}(?:[-/ ]+|(?=\[)))? \[?{_WAVELENGTH}
         (?: (?:/+|[-_])\d{{2,3}} | [ ]?[LS]P | [ ]?nm ) \]? (?:{_COLOUR}|[AHW])? (?:[- ]+[(\[]?{_WAVELENGTH}[)\]]?)?
       | (?:{_COLOUR}[ _]? | N?UV | YG | YL | [BVRGU]L? | ^Y | Y(?=\d+-) ){_WAVELENGTH} (?:[/_]\d\d)?
       | {_COLOUR}(?:-[BVR])?[ ]Fluorescence.* | ^Near[ ]IR.*Fluorescence.*"""
)
_YELLOW_DETECTOR = re.compile(rf"(?<= )Y{_WAVELENGTH}(?=-[AHW]$)")
# A laser's letter and a number, or a colour. As a part of a label this may be a marker: B7-H3, V2 TCR.
_SHORT_DETECTOR = re.compile(
    rf"""(?:UV|YG|ImgB|[BVRYU])\d\d? | [BVRYG]L[1-6] | (?:FL[ _])?{_COLOUR}(?:[ ]?\d\d?|[ ][A-H])?
       | (?:BLU|GRN|YEL|ORG|RED|NIR)[-.][BVR]""",
    re.IGNORECASE | re.VERBOSE,
)
_PULSE_WORDS = r"(?: (?:Lin|Log)[-_ ]?)? (?:Area|Height|Width|INT|Peak|TOF) (?:[-_ ]?(?:Lin|Log))?"
_ENDING = re.compile(
    rf"""(?: [-_. ]+ (?: {_PULSE_WORDS} | [AH]?(?:Lin|Log)[AH]? | Comp(?:ensated)? ) | [-.](?-i:[AHWT]) | \* )+ $""",
    re.IGNORECASE | re.VERBOSE,
)
# Markers whose own name ends like a pulse's area or height.
_ENDS_IN_A_LETTER = re.compile(
    r"""(?<![a-z\d])
        (?: (?: HLA | I | Ig | MIC | SP | CD45R | NKG2 | Gra?n?z(?:yme|m)? | Cyclin | Glycophorin | Chromogranin
              | Aurora | Lamin | VEGF | PDGF | CENP | MAGE | Melan | IL-?17 )[-.]A
          | (?:Siglec|Granzyme|Cyclin|B7)[-.]H | Troponin[-.]T )$""",
    re.IGNORECASE | re.VERBOSE,
)
# Cytobank's mark on the channels of a viSNE run, and the marks of a transformed copy.
_TAG = re.compile(
    r"\(v\d*\)|(?<![a-z\d])(?:a(?:rc)?sinh\d*|logicle|biex(?:p\w*)?|transf(?:ormed)?|raw)(?![a-z\d])", re.IGNORECASE
)
_COMPENSATED = re.compile(r"(?:FJ)?Comp[-_. ](.+)|<(.+)>|\*\s*(.+)", re.IGNORECASE)
_ANTIGEN = whole_word(
    r"CD[- ]?\d+\w{0,2} | C(?:C|XC|X3C)R\d+ | HLA-?\w+ | Ig[ADEGM]\d? | TCR\w* | Ly-?\d+\w? | PD-?L?[12] | FoxP3"
)
_GREEK = str.maketrans("αβγδεζκλ", "abgdezkl")


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """What a name's spellings share: `HLA-DR` and `hla dr`, `TCRγδ` and `TCRgd`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold().translate(_GREEK))


def folded(names: Iterable[str]) -> set[str]:
    return set(map(fold, names)) - {""}


@lru_cache(maxsize=4096)
def is_compensated(channel_name: str) -> bool:
    """Whether the name has the mark that analysis software, or the Influx, puts on compensated channels."""
    return bool(_COMPENSATED.fullmatch(channel_name))


def detector(channel_name: str) -> str:
    """The channel's name without that mark."""
    marked = _COMPENSATED.fullmatch(channel_name)
    return marked[1] or marked[2] or marked[3] if marked else channel_name


@lru_cache(maxsize=4096)
def metal_of(channel: Channel) -> str:
    """The isotope, as in `Nd143`. Empty if the channel names none."""
    found = _METAL.search(channel.name) or _METAL.search(channel.label)
    if not found:
        return ""
    isotope = re.sub(r"^X(?=\d)|\)?D[id]$", "", found[0], flags=re.IGNORECASE)
    return re.sub(r"[\d:]", "", isotope).capitalize() + re.sub(r"[^\d:]", "", isotope)


@lru_cache
def is_mass_cytometry(channels: tuple[Channel, ...]) -> bool:
    return sum(bool(metal_of(channel)) for channel in channels) >= min(2, len(channels))


def names_a_dye(text: str) -> bool:
    return bool(_DYE.search(text))


@lru_cache(maxsize=4096)
def names_a_detector(text: str) -> bool:
    return bool(_DETECTOR.search(text) or _SHORT_DETECTOR.fullmatch(without_pulse(detector(text))))


def antigens_in(text: str) -> list[str]:
    """The names in it that can only be antigens. Most markers' names are not of these families."""
    return _ANTIGEN.findall(text)


@lru_cache(maxsize=4096)
def without_pulse(text: str) -> str:
    """`CD3` of `CD3-A` and `CD3 - Area`, but `HLA-A` whole."""
    ending = _ENDING.search(text)
    if not ending:
        return text
    with_letter = text[: ending.start() + 2]
    is_whole_word = not text[len(with_letter) : len(with_letter) + 1].isalpha()
    return with_letter if is_whole_word and _ENDS_IN_A_LETTER.search(with_letter) else text[: ending.start()]


@lru_cache(maxsize=4096)
def tidy(text: str, channel_name: str = "") -> str:
    """The marker in a label, without metal, dye, detector, pulse or tag. Empty if it names nothing else."""
    text = " ".join(detector(text).split())
    # -T is a pulse's time only on a channel that is named so. Elsewhere it is a T cell, as in CAR-T.
    is_t_cell = text.endswith("-T") and channel_name and not channel_name.endswith("-T")
    bare = text if is_t_cell else without_pulse(_YELLOW_DETECTOR.sub("", text))
    # Alone, B1 could be a marker. It is a detector where it is the channel's name, or has a pulse.
    is_own_name = not channel_name or fold(bare) in fold(channel_name)
    if _SHORT_DETECTOR.fullmatch(bare) and (is_own_name or bare != text or len(bare) > 3):
        return ""
    for pattern in (_TAG, _METAL, _DYE, _DETECTOR):
        bare = pattern.sub(" ", bare)
    if (metal := _METAL.search(channel_name)) and (mass := re.search(r"\d+", metal[0])):
        bare = whole_word(rf"(?<!CD[- ]){mass[0]}").sub(" ", bare)
    if names_a_detector(channel_name) or antigens_in(bare):
        bare = _without_own_detector(bare, channel_name)
    bare = re.sub(r"(?:\([\s_-]*\)|\[\s*\]|\(\s*$|\s)+", " ", bare).strip(" _-:/.,|")
    # An Influx begins a detector's name with the letter of its place, and its laser.
    is_leftover = bare != text and re.fullmatch(rf"[A-H](?:[ ][\d/ ]*)?|{_COLOUR}", bare, re.VERBOSE)
    return bare if any(map(str.isalpha, bare)) and not is_leftover else ""


def _without_own_detector(label: str, channel_name: str) -> str:
    """Acquisition software adds the detector's name to what was typed: `CD4 DAPI` on `DAPI-A`, `CD3 BL1`."""
    own = without_pulse(detector(channel_name))
    if not own or antigens_in(own) or fold(own) == fold(label):
        return label
    return whole_word(re.escape(own)).sub(" ", label)


@lru_cache(maxsize=4096)
def marker_of(channel: Channel) -> str:
    """The marker that the file says this channel holds. Empty if it names none."""
    return tidy(channel.label, channel.name) or tidy(channel.name)
