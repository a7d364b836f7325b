"""What each channel holds, as far as the names in a file tell."""

import re
from collections import Counter
from enum import StrEnum
from functools import lru_cache

from vopo.cells.header import Channel, Header
from vopo.cells.names import (
    antigens_in,
    detector,
    fold,
    is_mass_cytometry,
    marker_of,
    metal_of,
    names_a_detector,
    names_a_dye,
    tidy,
    whole_word,
    without_pulse,
)
from vopo.cells.pulses import pulse
from vopo.cells.roles import role_of


class Kind(StrEnum):
    """Only a stain is a marker. The values are the words in which the draft gives its reasons."""

    STAIN = "stains"
    TIME = "time"
    SCATTER = "scatter"
    EVENT_LENGTH = "event length"
    GAUSSIAN = "Gaussian parameters"
    BEADS = "beads"
    DNA = "DNA"
    VIABILITY = "viability"
    DUMP = "dump channels"
    BARCODE = "barcodes"
    AUTOFLUORESCENCE = "autofluorescence"
    BACKGROUND = "background masses"
    IMAGE = "image features"
    RECORD = "records of the instrument or file"
    ANALYSIS = "earlier analyses"
    EMPTY = "empty"
    # These take the file's other channels to tell.
    RAW_DETECTOR = "raw detectors"
    SECOND_MEASUREMENT = "second measurements of a detector"
    UNKNOWN = "not named like a stain"
    # These take the other files, or the values.
    UNMATCHED = "not found in every file"
    CONSTANT = "constant within files"
    SAMPLE_CODE = "codes for the sample"
    COPY = "copies of another channel"
    OTHER_SCALE = "on another scale"


Kinds = dict[Channel, Kind]

# What an instrument or a program calls a channel that has no stain. No label makes a marker of one.
_BY_NAME = {
    Kind.IMAGE: whole_word(
        r"""^(?: size | (?:max|total)[ ]intensity | (?:long|short)[ ]axis[ ]moment | radial[ ]moment | diffusivity
               | center[ ]of[ ]mass(?:[ ]\(?[XY]\)?)? | correlation | delta[ ]CoM )[ ]?\(
              .*
          | eccentricity\w* | circularity\w* | solidity | perimeter\w* | centroid\w* | ^area(?:Square\w+)?$ | NumPixels
          | (?:major|minor)[ _]?(?:axis|diameter)\w* | axis[ _](?:major|minor)\w* | aspect[ _]?ratio\w* | ImgB\d
          | (?:location|position|pos)[ _]?[XYZ] | ^[XYZ](?:[ _]?pos\w*)?$ | ^(?:extent|orientation)$"""
    ),
    Kind.TIME: whole_word(r"time[ ]?\d?(?![ ]of) | time[ ]?stamp | T[LM]SW | HDR-T"),
    Kind.EVENT_LENGTH: whole_word(r"(?:event|cell)[ _.]?length"),
    Kind.GAUSSIAN: whole_word(r"^(?:center|offset|width|residual|amplitude)$"),
    Kind.SCATTER: whole_word(
        r"(?:[VBRY]|UV)?[FS]SC(?:\d\d?|Par|Perp)? | ^[FS]S(?![ ]?[a-z]*\d) | BSC | scatter | LightLoss | ^EV$"
    ),
    Kind.RECORD: whole_word(
        r"""(?:event|cell|object|image|file|sample|drop|well|ROI)[ _.]?
            (?:count|num(?:ber)?|index|id|no|name|info|label)\d?
          | ^(?: events? | cells? | object | index | file\d? | sample | batch | subject | row | column(?:[ ]\d+)? | well
               | protocol | gates | regions?\d? | sorted )$
          | HDR | DOUBLET | pulse[ _]?width | Omiq\w+ | orig\w*[ _](?:row|id)\w* | file[ _]?scattered\d?
          | saturated\w* | phase[ ]?offset | drop[ ]phase | bits | \w*EventWidth\w* | PlateLocation[XY] | DeltaTime\d?
          | IndexSort | WaveformPresent | \w+TriggerCount | \w+Flags | sort[ ]?(?:result|enable)\w* | tray[ ][XY]
          | (?:start|end)_push | pushes_duration"""
    ),
    Kind.ANALYSIS: whole_word(
        r"""(?:t-?|vi|opt-?|bh-?|FIt-?)SNE\w* | UMAP\w* | (?:meta)?cluster(?:s|ing|id|\d+)? | FlowSOM\w*
          | PhenoGraph\w* | leiden | louvain | population | ^labels?$ | ^PCA?[ _]?[12]$ | ^density$
          | differentiation | vopo | GoodVsBad | PeacoQC\w* | flow(?:AI|Cut|Clean)\w*
          | PHATE\w* | TriMap\w* | PaCMAP\w* | EmbedSOM\w*"""
    ),
    Kind.BARCODE: whole_word(r"bc[ _]separation\w* | mahalanobis\w*"),
    Kind.BEADS: whole_word(r"bead[ _]?dist\w*"),
}
# Reagents that are not markers. A detector is often named for one, and then the label says what it really holds.
_BY_REAGENT = {
    Kind.VIABILITY: whole_word(
        r"""viab\w* | vitality | live | dead | livedead\w* | L[/_]?D | cis(?:platin|Pt)?\d? | zombie\w*
          | 7-?AAD | DAPI | ^PI$ | propidium | FV[SD]\d* | ghost | sytox | ^aqua(?:[ ]\w+)?$ | ViViD
          | ViaKrome | ViaDye | Viobility | DRAQ7 | TO-?PRO\S* | Helix[ ]NP"""
    ),
    Kind.DNA: whole_word(
        r"DNA\d*(?![- ]?PK) | iridium | ^Ir$ | intercalator | Hoechst\d* | DRAQ5 | DyeCycle | FxCycle"
    ),
    Kind.DUMP: whole_word(r"dump\w* | exclusion | ^lin(?:eage)?(?:[ _-]?(?:\d|neg|cocktail|mix|markers))?$"),
    Kind.BARCODE: whole_word(r"(?<!HLA[- ])(?<!HLA-A[/,])BC\d* | barcod\w* | MCB\d* | FCB\d* | hashtag\d*"),
    Kind.AUTOFLUORESCENCE: whole_word(r"^\[?AF(?:[ _-]?(?:(?:color[ ])?\d\d?|index))?\]?$ | auto[ -]?fluo\w*"),
    Kind.EMPTY: whole_word(r"^<?(?:empty|blank|unused|unstained|none|N/?A|background|bkg|environ\w*)>?[ _-]?\d*$"),
}
_BEADS = whole_word(r"beads?\d? | EQ\d?")
# The plasma's gas, and what water, glass and drugs bring in. Ruthenium and osmium stain the whole cell.
_BACKGROUND_METAL = re.compile(r"(?:Arar|Kr|Sr|Xe|Cs|Ba|Pb|Hg|Bckg|Ru|Os)\d+|Sn120|I127")
_BACKGROUND_LABEL = whole_word(
    r"argon | xenon | barium | lead | iodine | tin | ca?esium | Ar | Xe | Ba | Pb | Cs | Sn | vol\d*"
)
_REPORTER = whole_word(r"[em]?[BCGYR]FP\d? | Tag[BR]FP | m(?:Cherry|Scarlet|Venus|Kate|Orange|Neon)\w* | td\w+ | DsRed")
_STATED_TYPES = {
    "time": Kind.TIME,
    "forwardscatter": Kind.SCATTER,
    "sidescatter": Kind.SCATTER,
    "electronicvolume": Kind.SCATTER,
    "index": Kind.RECORD,
    "classification": Kind.ANALYSIS,
}
_FEWEST_SPECTRAL_DETECTORS = 6


@lru_cache(maxsize=4096)
def kind_of(channel: Channel) -> Kind:
    """By the channel's own name and label. A stain, unless they say otherwise."""
    marker = marker_of(channel)
    named = [detector(channel.name), *([] if antigens_in(marker) else [channel.label, marker])]
    if kind := _first_match(_BY_NAME, named):
        return kind
    metal = metal_of(channel)
    if metal in ("Ir191", "Ir193") and not antigens_in(marker):
        return Kind.DNA
    if kind := _first_match(_BY_REAGENT, [marker]):
        return kind
    if _BEADS.search(marker) and not antigens_in(marker):  # markers share the beads' masses
        return Kind.BEADS
    if len(re.findall(r"(?:CD|[/+,] ?)\d+", marker, re.IGNORECASE)) > 2:
        return Kind.DUMP
    if _BACKGROUND_METAL.fullmatch(metal) and (not marker or _BACKGROUND_LABEL.fullmatch(marker)):
        return Kind.BACKGROUND
    if not marker and metal == "Ce140":
        return Kind.BEADS
    return Kind.BARCODE if not marker and metal.startswith("Pd") else Kind.STAIN


def channel_kinds(header: Header) -> Kinds:
    """By all that the header says: a channel's names, and those of the channels beside it."""
    kinds = {
        channel: _stated_kind(header, column) or kind_of(channel) for column, channel in enumerate(header.channels)
    }
    if not is_mass_cytometry(header.channels):  # where Width is a pulse's
        kinds |= {channel: Kind.RECORD for channel, kind in kinds.items() if kind is Kind.GAUSSIAN}
    kinds |= dict.fromkeys(_unknown(kinds), Kind.UNKNOWN)
    kinds |= dict.fromkeys(_raw_detectors(stains(kinds)), Kind.RAW_DETECTOR)
    kinds |= dict.fromkeys(_unlabelled(stains(kinds)), Kind.EMPTY)
    kinds |= dict.fromkeys(_second_measurements(kinds, header), Kind.SECOND_MEASUREMENT)
    return kinds


def stains(kinds: Kinds) -> list[Channel]:
    return [channel for channel, kind in kinds.items() if kind is Kind.STAIN]


@lru_cache(maxsize=4096)
def is_measured(channel: Channel) -> bool:
    """Whether its names show that a detector recorded it: a metal, a dye, a filter or a pulse."""
    if metal_of(channel) or without_pulse(channel.name) != channel.name:
        return True
    return any(names_a_dye(text) or names_a_detector(text) for text in channel)


def is_known_marker(name: str) -> bool:
    return bool(antigens_in(name) or _REPORTER.search(name)) or role_of(name) == "state"


def _first_match(patterns: dict[Kind, re.Pattern[str]], texts: list[str]) -> Kind | None:
    return next((kind for kind, pattern in patterns.items() if any(map(pattern.search, texts))), None)


def _stated_kind(header: Header, column: int) -> Kind | None:
    """FCS 3.2 has $PnTYPE."""
    return _STATED_TYPES.get(fold(header.keywords.get(f"p{column + 1}type", "")))


def _unknown(kinds: Kinds) -> list[Channel]:
    """Where stains are named for their detectors, a column with a bare name was added by a program."""
    bare = [channel for channel in stains(kinds) if not is_measured(channel)]
    markers = [channel for channel in bare if is_known_marker(marker_of(channel)) or _has_own_label(channel)]
    measured = len(stains(kinds)) - len(bare)
    return [channel for channel in bare if channel not in markers] if measured > max(1, len(markers)) else []


def _has_own_label(channel: Channel) -> bool:
    name = fold(channel.name)
    label = fold(channel.label)
    return label not in name and name not in label


def _raw_detectors(channels: list[Channel]) -> list[Channel]:
    """A spectral instrument may keep its detectors beside the dyes that were unmixed from them."""
    unmixed = [channel for channel in channels if marker_of(channel) or any(map(names_a_dye, channel))]
    raw = [channel for channel in channels if channel not in unmixed and names_a_detector(channel.name)]
    # On a conventional instrument the labelled channels too are named for detectors.
    named_for_dyes = sum(not names_a_detector(channel.name) for channel in unmixed)
    return raw if named_for_dyes > 1 and len(raw) >= _FEWEST_SPECTRAL_DETECTORS else []


def _unlabelled(channels: list[Channel]) -> list[Channel]:
    named = {pulse(channel.name).detector: marker_of(channel) for channel in channels if marker_of(channel)}
    # One name among detectors is more likely a stray than the whole panel, and detectors are named for reporters.
    if sum(not _REPORTER.fullmatch(marker) for marker in named.values()) < 2:
        return []
    return [channel for channel in channels if pulse(channel.name).detector not in named]


def _second_measurements(kinds: Kinds, header: Header) -> list[Channel]:
    logarithmic = {header.channels[column] for column in getattr(header.store, "logarithmic", ())}

    def preference(channel: Channel) -> tuple[bool, ...]:
        measured = pulse(channel.name)
        return (
            measured.measure != "width",
            measured.is_compensated,
            bool(marker_of(channel)),
            measured.is_logarithmic or channel in logarithmic,
            measured.measure != "height",
        )

    # A detector whose area is labelled as a viability stain holds no marker in its unlabelled height.
    taken = Counter(
        pulse(channel.name).detector
        for channel, kind in kinds.items()
        if kind in _BY_REAGENT and tidy(channel.label, channel.name)
    )
    seconds = []
    for channel in sorted(stains(kinds), key=preference, reverse=True):
        measured = pulse(channel.name)
        is_optical = not metal_of(channel) and is_measured(channel)
        if is_optical and (taken[measured.detector] or measured.measure == "width"):
            seconds.append(channel)
        taken[measured.detector] += 1
    return seconds
