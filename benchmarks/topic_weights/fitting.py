"""Fit a `Perceptron`, by L-BFGS on the log loss."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from graffiti_ray.models.log_odds import logistic
from graffiti_ray.models.perceptron import WEIGHTS_DIRECTORY, Perceptron


class Rows(NamedTuple):
    features: np.ndarray  # (rows, features)
    truth: np.ndarray  # 0 to 1
    weights: np.ndarray
    offsets: np.ndarray | None = None  # log odds, to which the network's are added


def fit_perceptron(parts: Sequence[Rows], units: int, penalty: float) -> Perceptron:
    features, truth, weights = (np.concatenate([part[n] for part in parts]) for n in range(3))
    offset = 0 if parts[0].offsets is None else np.concatenate([part.offsets for part in parts])
    mean, deviation = features.mean(axis=0), features.std(axis=0) + 1e-3
    inputs = ((features - mean) / deviation).astype(np.float32)
    width, weights = inputs.shape[1], (weights / weights.sum()).astype(np.float32)
    cuts = np.cumsum([width * units, units, units, width])

    def unpack(flat: np.ndarray) -> Perceptron:
        hidden, *rest = np.split(flat, cuts)
        return Perceptron(hidden.reshape(width, units), *rest)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        net = unpack(flat.astype(np.float32))
        active = np.tanh(inputs @ net.hidden + net.hidden_bias)
        logits = active @ net.output + inputs @ net.direct + net.bias + offset
        error = ((logistic(logits) - truth) * weights).astype(np.float32)
        back = error[:, None] * net.output * (1 - active**2)
        slopes = [(inputs.T @ back).ravel(), back.sum(axis=0), error @ active, error @ inputs]
        value = weights.astype(float) @ (np.logaddexp(0, logits) - truth * logits)
        slope = np.append(np.concatenate(slopes) + penalty * flat[:-1], error.sum())
        return value + penalty / 2 * flat[:-1] @ flat[:-1], slope

    start = np.random.default_rng(0).normal(0, 0.1, cuts[-1] + 1)
    net = unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 160}).x)
    hidden, direct = net.hidden / deviation[:, None], net.direct / deviation
    return Perceptron(
        hidden, net.hidden_bias - mean @ hidden, net.output, direct, net.bias - mean @ direct
    )


def ship(name: str, network: Perceptron) -> None:
    parts = {part: values.round(5).tolist() for part, values in vars(network).items()}
    (WEIGHTS_DIRECTORY / f"{name}.json").write_text(json.dumps(parts) + "\n")
