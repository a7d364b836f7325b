"""Which of the things that the files say of their acquisition the verdict must allow for."""

from collections.abc import Mapping
from dataclasses import replace

from vopo.evaluation.leaning import SLIGHT_LEAN, Leaning
from vopo.evaluation.nuisance import Nuisance, Term
from vopo.project.batches import is_shared, with_batches
from vopo.project.dates import day_numbers
from vopo.project.design import Design

DATE = "acquisition date"
INSTRUMENT = "instrument"
ORDER = "order of acquisition"
BASELINE_ORDER = "order of the baselines' acquisition"

HARMLESS_SHARE = 1 / 8
"""Batches that explain no more of the outcome than this, even by chance, are too large to cost power."""


def with_acquisition(design: Design, dates: Mapping[str, str], instruments: Mapping[str, str]) -> Design:
    """Each is added if it goes with the outcome beyond what the design allows for already. Both are by sample."""
    found = {DATE: dates, INSTRUMENT: instruments}
    batches = {name: level_of for name, level_of in found.items() if is_shared(design, level_of)}
    orders = _orders(design, dates)
    if not batches and not orders:
        return design

    leaning = Leaning.of(design.outcomes)
    for name in [] if design.batch_columns else list(batches):
        widened = _with_found(design, name, batches[name])
        if leaning.shares(Term.of_labels(name, widened.batches).columns)[0] <= HARMLESS_SHARE:
            design = widened
            del batches[name]
    if INSTRUMENT in batches:
        design = _if_leaning(design, _with_found(design, INSTRUMENT, instruments), INSTRUMENT, leaning)
    # the order comes first, since a drift costs far less to allow for than a batch for each day
    for name, days in orders.items():
        design = _if_leaning(design, replace(design, orders=design.orders | {name: days}), name, leaning)
    if DATE in batches:
        design = _if_leaning(design, _with_found(design, DATE, dates), DATE, leaning)
    if DATE in design.batch_columns:
        return replace(design, orders={}, unrelated=[name for name in design.unrelated if name not in orders])
    return design


def _orders(design: Design, dates: Mapping[str, str]) -> dict[str, list[float | None]]:
    day_of = day_numbers({sample: dates[sample] for sample in design.used_samples})
    orders = {
        ORDER: [day_of.get(sample) for sample in design.samples],
        BASELINE_ORDER: [day_of.get(sample) for sample in design.baselines],
    }
    return {name: days for name, days in orders.items() if len(set(days) - {None}) > 1}


def _with_found(design: Design, name: str, level_of: Mapping[str, str]) -> Design:
    if name in design.batch_columns or name in design.covariates:  # the sheet has a column of that name
        name = f"{name} in the files"
    return with_batches(design, name, {sample: level or "unknown" for sample, level in level_of.items()})


def _if_leaning(design: Design, widened: Design, name: str, leaning: Leaning) -> Design:
    known = Nuisance.of(design)
    added = [term for term in Nuisance.of(widened).terms if term.name not in known.names]
    if any(leaning.of_term(term, known.matrix) <= SLIGHT_LEAN for term in added):
        return widened
    return replace(design, unrelated=[*design.unrelated, name])
