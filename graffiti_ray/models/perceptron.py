"""A small network with shipped weights, from a candidate's features to its log odds.

`python -m benchmarks.topic_weights` fits them all.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from msgspec import json

WEIGHTS_DIRECTORY = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class Perceptron:
    hidden: np.ndarray  # (features, units)
    hidden_bias: np.ndarray
    output: np.ndarray  # (units,)
    direct: np.ndarray  # (features,): straight to the output
    bias: np.ndarray

    def logits(self, features: np.ndarray) -> np.ndarray:
        """`features` is (..., features)."""
        units = np.tanh(features @ self.hidden + self.hidden_bias)
        return units @ self.output + features @ self.direct + self.bias


@cache
def shipped(name: str) -> Perceptron:
    weights = json.decode((WEIGHTS_DIRECTORY / f"{name}.json").read_bytes())
    return Perceptron(**{part: np.array(values) for part, values in weights.items()})
