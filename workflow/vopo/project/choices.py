"""Whether the methods that the config chooses can run here, found out before any clustering."""

from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from vopo.errors import InputError, missing_extra, nearest_hint
from vopo.outcomes.classes import Classes
from vopo.project.config import config_schema
from vopo.project.design import Design

_MODULE_OF_EXTRA = {"flowsom": "flowsom", "leiden": "igraph", "umap": "umap"}


def is_installed(method: str) -> bool:
    return method not in _MODULE_OF_EXTRA or find_spec(_MODULE_OF_EXTRA[method]) is not None


def check_installed(method: str) -> None:
    if not is_installed(method):
        raise missing_extra(_MODULE_OF_EXTRA[method], method)


def own_classifiers() -> list[str]:
    """From the schema, since the learners themselves are slow to import."""
    return config_schema()["properties"]["analyses"]["additionalProperties"]["properties"]["classifier"]["examples"]


def check_classifier(path: str, design: Design | None) -> None:
    """`design` is None where it has problems of its own."""
    if path in own_classifiers():
        return
    from sklearn.base import is_classifier, is_regressor

    estimator = _make_estimator(path)
    if not design:
        return
    has_classes = isinstance(design.outcomes, Classes)
    if has_classes and not is_classifier(estimator):
        raise InputError(f"classifier: {path} does not predict classes. Name a scikit-learn classifier.")
    if not has_classes and not is_regressor(estimator):
        raise InputError(f"classifier: {path} does not predict a quantity. Name a scikit-learn regressor.")


def _make_estimator(path: str) -> Any:
    from sklearn.base import BaseEstimator

    try:
        kind = resolve_name(path)
        if isinstance(kind, type) and issubclass(kind, BaseEstimator):
            return kind()
        cause = "it is not a scikit-learn estimator"
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        cause = str(error)
    raise InputError(
        f"classifier: {path} cannot be used ({cause}).{nearest_hint(path, own_classifiers())}\n"
        f"Use {', '.join(own_classifiers())}, or the import path of an installed estimator that needs no arguments, "
        "such as sklearn.svm.SVC."
    )
