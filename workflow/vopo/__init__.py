"""Prediction of clinical outcomes from cytometry by repeated metaclustering."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vopo.cells.fcs import read_fcs
    from vopo.clustering.kmeans import cluster_cells
    from vopo.errors import InputError
    from vopo.features.transformer import VoPo
    from vopo.learners.estimators import RandomForest
    from vopo.model.saved import load_model
    from vopo.notebook import load_results

__version__ = "0.2.0"
__all__ = ["InputError", "RandomForest", "VoPo", "cluster_cells", "load_model", "load_results", "read_fcs"]

# Imported on first use, because every job imports this package and few need scikit-learn or pandas.
_MODULES = {
    "InputError": "errors",
    "RandomForest": "learners.estimators",
    "VoPo": "features.transformer",
    "cluster_cells": "clustering.kmeans",
    "load_model": "model.saved",
    "load_results": "notebook",
    "read_fcs": "cells.fcs",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'vopo' has no attribute {name!r}")
    return getattr(import_module(f"vopo.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
