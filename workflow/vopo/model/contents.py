"""The entries of a saved model. An entry keeps its name and meaning for good.

Each source has a folder of its own. Format 1 has one source, whose entries lie at the top.
"""

from dataclasses import asdict
from typing import Any

import numpy as np

from vopo.explanation.drivers import QUANTILES, Drivers
from vopo.learners.base import StorablePredictor
from vopo.learners.chain import Chain
from vopo.learners.choice import storable_predictors
from vopo.learners.forest import Forest
from vopo.learners.joined import JoinedChain
from vopo.learners.scaling import ColumnLogits, Scaling
from vopo.model.archive import Archive, Entries, arrays_of, require
from vopo.model.calibration import Calibration
from vopo.model.model import Model, Question
from vopo.model.protocol import SheetColumns
from vopo.model.stored_sources import read_source, source_entries
from vopo.outcomes.classes import Classes
from vopo.outcomes.quantity import Quantity
from vopo.outcomes.survival import Survival
from vopo.project.joining import Joining
from vopo.project.parts import CELLS


def entries(model: Model) -> Entries:
    arrays: dict[str, np.ndarray] = {}
    sources = []
    chains = model.chain.chains if isinstance(model.chain, JoinedChain) else [model.chain]
    for number, ((label, source), chain) in enumerate(zip(model.sources.items(), chains, strict=True)):
        parts = [source_entries(source), _chain_entries(chain)]
        sources.append({"label": label, **parts[0].description, **parts[1].description})
        arrays |= {f"source{number}/{name}": array for part in parts for name, array in part.arrays.items()}
    if isinstance(model.chain, JoinedChain):
        arrays |= arrays_of(model.chain, "joined")
    if model.drivers and model.spread is not None:
        arrays |= arrays_of(model.drivers, "drivers") | {"spread": model.spread}
    description = {
        "question": _describe_question(model.question),
        "slope": model.calibration and model.calibration.slope,
        "doubt": model.calibration and model.calibration.doubt,
        "explains": model.drivers is not None,
        "sheet": model.sheet and asdict(model.sheet),
        "fingerprints": model.fingerprints.tolist(),
        "sources": sources,
    }
    return Entries(description, arrays)


def read(archive: Archive) -> Model:
    """Any exception but InputError means that the file is damaged. The kernels check no bounds, so all is checked."""
    description = archive.description()
    question = _question(**description["question"])
    outputs = question.outcomes.targets().shape[1]
    require(question.prior.shape == (outputs,))
    if description["format"] == 1:
        description["protocol"]["cells"]["is_format_1"] = True
        source = read_source(archive, description)
        only = _read_chain(archive, {"predictor": Forest.kind}, source.width, outputs)
        return Model({CELLS: source}, only, question)

    sources = {}
    chains = []
    for number, described in enumerate(description["sources"]):
        folder = archive.within(f"source{number}/")
        source = sources[str(described["label"])] = read_source(folder, described)
        chains.append(_read_chain(folder, described, source.width, outputs) if described["predictor"] else None)
    widths = [source.width for source in sources.values()]
    chain = chains[0]
    if len(chains) > 1:
        chain = archive.record(JoinedChain, "joined", sources=list(sources), widths=widths, chains=chains)
        require(chain.centres.shape == (len(chain.weights), len(chain.prior)) == (len(sources), outputs))
        require(all(np.isfinite(array).all() for array in arrays_of(chain, "").values()))
    if chain is None or len(chains) != len(sources):
        raise ValueError("The model has no predictor, or two sources of one name.")

    calibration = drivers = spread = None
    if (slope := description["slope"]) is not None:
        calibration = Calibration(slope, question.prior, description["doubt"])
        require(0 <= slope < np.inf and 0 <= calibration.doubt < 1 and (question.prior > 0).all())
    if description["explains"]:
        drivers = archive.record(Drivers, "drivers")
        spread = archive.array("spread").astype(float)
        require(drivers.is_sound(sum(widths), sum(source.measures for source in sources.values())))
        require(spread.shape == (len(drivers.names), outputs, len(QUANTILES)))
    if sheet := description["sheet"]:
        sheet = SheetColumns(**sheet | {"joining": Joining(**sheet["joining"])})
    fingerprints = np.array(description["fingerprints"], dtype=np.int64)
    return Model(sources, chain, question, calibration, drivers, spread, sheet, fingerprints)


def _chain_entries(chain: Chain | None) -> Entries:
    if not chain:
        return Entries({"predictor": None}, {})
    assert isinstance(chain.predictor, StorablePredictor)
    arrays = {"filling": chain.filling} | arrays_of(chain.predictor, chain.predictor.kind)
    logits = chain.scaling and chain.scaling.logits
    if chain.scaling:
        arrays |= arrays_of(chain.scaling, "scaling")
    if logits:
        arrays |= arrays_of(logits, "logits")
    return Entries({"predictor": chain.predictor.kind, "scaled": bool(chain.scaling), "logits": bool(logits)}, arrays)


def _read_chain(archive: Archive, description: dict[str, Any], width: int, outputs: int) -> Chain:
    kind = description["predictor"]
    predictor = archive.record(storable_predictors()[kind], kind)
    logits = archive.record(ColumnLogits, "logits") if description.get("logits") else None
    scaling = archive.record(Scaling, "scaling", logits=logits) if description.get("scaled") else None
    filling = archive.array("filling")
    require(filling.shape == (width,) and np.isfinite(filling).all())
    require(predictor.is_sound(width) and predictor.outputs == outputs and (not scaling or scaling.is_sound(width)))
    return Chain(filling, scaling, predictor)


def _describe_question(question: Question) -> dict[str, object]:
    classes = list(question.outcomes.class_sizes())
    return {
        "outcome": question.outcomes.name,
        "classes": classes,
        "shares": question.prior.tolist() if classes else [],
        "from_baseline": question.from_baseline,
        **({"event": question.outcomes.event} if isinstance(question.outcomes, Survival) else {}),
    }


def _question(outcome: str, classes: list[str], shares: list[float], from_baseline: bool, event: str = "") -> Question:
    nobody = np.arange(0)
    if event:
        return Question(Survival(outcome, np.empty((0, 2)), nobody, event), np.zeros(1), from_baseline)
    if classes:
        return Question(Classes(outcome, nobody, nobody, classes), np.array(shares, dtype=float), from_baseline)
    return Question(Quantity(outcome, np.empty(0), nobody), np.array([np.nan]), from_baseline)
