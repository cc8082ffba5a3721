"""Turn a paper model's own values into probabilities, without changing its order."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from graffiti_ray.models.log_odds import logistic

_STIFFNESS = 1.0  # how hard the fit is pulled toward the first guess


class Calibration(Struct, frozen=True):
    """A logistic curve in a candidate's value and the logarithm of its rank."""

    weights: tuple[float, float, float] = (-0.5, 0.0, -1.0)

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        logits = (_inputs(values) * self.weights).sum(axis=1)
        return np.minimum.accumulate(logistic(logits))


def _inputs(values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(values)), values, np.log1p(np.arange(len(values)))])


def fit_calibration(lists: Sequence[tuple[np.ndarray, np.ndarray]]) -> Calibration:
    """From ranked values, and whether each candidate was right."""
    if not lists:
        return Calibration()
    inputs = np.concatenate([_inputs(values) for values, _ in lists])
    right = np.concatenate([right for _, right in lists])
    guess = weights = np.array(Calibration().weights)
    for _ in range(30):
        fitted = logistic(inputs @ weights)
        gradient = inputs.T @ (fitted - right) + _STIFFNESS * (weights - guess)
        curvature = (inputs.T * fitted * (1 - fitted)) @ inputs + _STIFFNESS * np.eye(3)
        step = np.linalg.solve(curvature, gradient)
        weights = weights - step / max(1, np.abs(step).max())
    return Calibration(tuple(weights.round(6).tolist()))
