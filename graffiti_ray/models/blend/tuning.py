"""Train the network by gradient descent on the log loss, which keeps its output a probability."""

from pathlib import Path

import numpy as np
from msgspec import Struct, structs

from graffiti_ray.models import storage
from graffiti_ray.models.blend.network import Network
from graffiti_ray.models.log_odds import logistic

PRIOR_FILE = Path(__file__).with_name("prior.bin")
_DOCUMENTS_PER_STEP = 16
_STEPS = 1024
_EPOCHS = 2
_MOST_ROWS_SEEN = 6000  # more steps gain nothing
_RATE = 1.5e-3


class TrainingRows(Struct):
    """Examples as the scorers saw them from the past, with the answers."""

    table: np.ndarray  # (documents, slots, features), as whole numbers of 1/1024
    filled: np.ndarray
    right: np.ndarray
    tags: np.ndarray  # (documents, known slots)
    examples: np.ndarray
    plain: np.ndarray  # shown in full, and with no tag given

    @staticmethod
    def packed(features: np.ndarray) -> np.ndarray:
        """In half the room. numpy's own half floats are slow to convert."""
        steps = np.rint(features * _STEPS)
        return steps.clip(-32767, 32767, out=steps).astype(np.int16, order="C")

    def features(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.multiply(self.table[rows], 1 / _STEPS, dtype=np.float32)

    def select(self, rows: np.ndarray) -> TrainingRows:
        return TrainingRows(*(array[rows] for array in structs.astuple(self)))

    @classmethod
    def join(cls, parts: list[TrainingRows]) -> TrainingRows:
        return cls(*map(np.concatenate, zip(*map(structs.astuple, parts), strict=True)))


class Prior(Struct):
    """A network for standardised features, from which every collection's own one starts."""

    mean: np.ndarray
    deviation: np.ndarray
    network: Network

    @classmethod
    def shipped(cls) -> Prior:
        return storage.read(cls, PRIOR_FILE)

    def for_raw_features(self, network: Network) -> Network:
        first = network.first / self.deviation[:, None]
        return structs.replace(
            network, first=first, first_bias=network.first_bias - self.mean @ first
        )


def gradients(
    network: Network, table: np.ndarray, filled: np.ndarray, right: np.ndarray
) -> list[np.ndarray]:
    """Of the log loss per document, in the order of the network's fields."""
    documents, slots, width = table.shape
    inputs = table.reshape(-1, width)
    hidden = inputs @ network.first
    hidden += network.first_bias
    active = (hidden > 0) & filled.reshape(-1, 1)
    hidden *= active
    by_document = hidden.reshape(documents, slots, -1)
    strongest = by_document.max(axis=1)
    narrow = (hidden @ network.second).reshape(documents, slots, -1)
    narrow += (strongest @ network.context + network.second_bias)[:, None]
    narrow = np.maximum(narrow, 0, out=narrow).reshape(len(inputs), -1)
    error = logistic(narrow @ network.last + network.last_bias) - right.ravel()
    error *= filled.ravel() / np.float32(documents)

    to_narrow = error[:, None] * network.last
    to_narrow *= narrow > 0
    to_context = to_narrow.reshape(documents, slots, -1).sum(axis=1)
    to_hidden = to_narrow @ network.second.T
    pooled = (by_document == strongest[:, None]) * (to_context @ network.context.T)[:, None]
    to_hidden += pooled.reshape(to_hidden.shape)
    to_hidden *= active
    return [
        inputs.T @ to_hidden,
        to_hidden.sum(axis=0),
        hidden.T @ to_narrow,
        strongest.T @ to_context,
        to_context.sum(axis=0),
        error @ narrow,
        error.sum(keepdims=True),
    ]


def descend(
    prior: Prior, rows: TrainingRows, order: np.ndarray, rate: float, decay: float = 0.0
) -> Network:
    """Adam over the rows in this order, with a rate that rises briefly and then falls to 0."""
    weights = [np.array(array) for array in structs.astuple(prior.network)]
    network = Network(*weights)
    means, squares = ([np.zeros_like(array) for array in weights] for _ in range(2))
    steps = -(-len(order) // _DOCUMENTS_PER_STEP)
    for step in range(steps):
        chosen = order[step * _DOCUMENTS_PER_STEP : (step + 1) * _DOCUMENTS_PER_STEP]
        table = rows.features(chosen)
        table -= prior.mean
        table /= prior.deviation
        slopes = gradients(network, table, rows.filled[chosen], rows.right[chosen])
        pace = rate * min(1, (step + 1) / 20) * (1 - step / steps)
        unbiased = pace * (1 - 0.99 ** (step + 1)) ** 0.5 / (1 - 0.9 ** (step + 1))
        for weight, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
            slope += 1e-12  # or the averages of idle weights would fade into slow denormals
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            weight -= unbiased * mean / (np.sqrt(square) + 1e-4)
            if decay and weight.ndim > 1:
                weight *= 1 - pace * decay
    return network


def tune(prior: Prior, rows: TrainingRows) -> Network:
    """The prior, adapted to one collection and ready for raw features."""
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(rows.table)) for _ in range(_EPOCHS)])
    return prior.for_raw_features(descend(prior, rows, order[:_MOST_ROWS_SEEN], _RATE))
