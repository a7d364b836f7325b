"""Time the cross-validated penalised fits beside scikit-learn's LogisticRegressionCV, on one thread."""

import warnings

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegressionCV
from threadpoolctl import threadpool_limits

from benchmarks.kernels import Row, fastest, table_row
from vopo.arrays import Indices, Matrix, Vector
from vopo.learners.penalised import logistic_path, penalty_grid
from vopo.tables.methods import Training, fit_penalised


def measure() -> list[Row]:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return [
            compare(35, 86, 1.0, "liblinear"),
            compare(35, 86, 0.5, "saga"),
            compare(359, 378, 1.0, "liblinear"),
        ]


def simulate_table(samples: int, variables: int) -> tuple[Matrix, Indices]:
    """Standardised variables that share ten factors, as gates of one panel do. Five differ between the classes."""
    random = np.random.default_rng(0)
    targets = np.arange(samples) % 2
    values = random.normal(size=(samples, 10)) @ random.normal(0, 0.3, (10, variables))
    values += random.normal(size=values.shape)
    values[:, :5] += targets[:, None]
    return (values - values.mean(axis=0)) / values.std(axis=0), targets


def compare(samples: int, variables: int, l1_ratio: float, solver: str) -> Row:
    """The same 20 penalties and 10 folds, against scikit-learn's fastest solver for that penalty."""
    features, targets = simulate_table(samples, variables)
    copies = np.ones(samples, dtype=int)
    folds = np.arange(samples) // 2 % 10
    penalties = penalty_grid(features, targets, copies, l1_ratio)
    peer = LogisticRegressionCV(
        Cs=1 / (samples * penalties),
        l1_ratios=[l1_ratio],
        solver=solver,
        cv=[(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(10)],
        scoring="neg_brier_score",
        random_state=0,
        use_legacy_attributes=False,
    )
    training = Training(features, targets, copies, folds)
    random = np.random.default_rng(0)
    seconds, _ = fastest(5, lambda: fit_penalised(training, random, l1_ratio=l1_ratio))
    peer_seconds, _ = fastest(2, peer.fit, features, targets)

    def objective(coefficients: Vector, intercept: float) -> float:
        loss = -np.log(expit((2 * targets - 1) * (features @ coefficients + intercept))).mean()
        size = l1_ratio * np.abs(coefficients).sum() + (1 - l1_ratio) / 2 * coefficients @ coefficients
        return loss + size / (samples * peer.C_)

    ours, intercepts = logistic_path(features, targets, copies, penalties, l1_ratio=l1_ratio)
    chosen = np.abs(penalties * samples * peer.C_ - 1).argmin()
    excess = objective(ours[chosen], intercepts[chosen]) / objective(peer.coef_[0], peer.intercept_[0]) - 1
    what = f"{'Lasso' if l1_ratio == 1 else 'Elastic net'}, 10 folds, {samples} x {variables} simulated values"
    quality = f"penalised loss {excess:+.3%}"
    return table_row(what, seconds, f"`LogisticRegressionCV`, {solver}", peer_seconds, quality, "10x")
