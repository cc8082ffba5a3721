"""What the sentence encoder says of declared tags."""

import numpy as np
from msgspec import Struct

from graffiti_ray.models.declared.kernel_ridge import KernelRidge
from graffiti_ray.models.meaning.vectors import cosines, kernel_of, trust_in

_PENALTY = 1.0
_SHARPNESS, _NO_TOPIC = 15, 0.2  # of the softmax over names, and the cosine that stands for none
_PRESUMED_DOCUMENTS, _PRESUMED_MEAN, _PRESUMED_DEVIATION = 20, 0.05, 0.08


class Semantic(Struct):
    names: np.ndarray  # each topic's vector
    sample: np.ndarray
    # Of each name's cosines with the sample: some names are near to everything.
    means: np.ndarray
    deviations: np.ndarray
    ridge: KernelRidge
    trust: float

    @classmethod
    def fit(cls, sample: np.ndarray, names: np.ndarray, guesses: np.ndarray) -> Semantic:
        """`guesses` is (sample, topics)."""
        encoded = sample.any(axis=1)
        near, count = cosines(sample[encoded], names), encoded.sum() + _PRESUMED_DOCUMENTS
        means = (near.sum(axis=0) + _PRESUMED_DOCUMENTS * _PRESUMED_MEAN) / count
        squares = ((near - means) ** 2).sum(axis=0) + _PRESUMED_DOCUMENTS * _PRESUMED_DEVIATION**2
        kernel = kernel_of(cosines(sample, sample)) * np.outer(encoded, encoded)
        targets = np.hstack([guesses, _guesses(cosines(sample, names), means)])
        ridge = KernelRidge.fit(kernel, targets, _PENALTY)
        return cls(names, sample, means, np.sqrt(squares / count), ridge, trust_in(sample))

    def guesses(self, vectors: np.ndarray) -> np.ndarray:
        return _guesses(cosines(vectors, self.names), self.means)

    def features(self, vectors: np.ndarray, own: np.ndarray, by_words: np.ndarray) -> np.ndarray:
        """(documents, topics, features). `by_words` is what the words predict of `guesses`."""
        near = cosines(vectors, self.names)
        unusual = (near - self.means) / self.deviations
        kernel = kernel_of(cosines(vectors, self.sample)) * self.sample.any(axis=1)
        common, by_meaning = np.hsplit(self.ridge.predict(kernel, own), 2)
        usual, usual_guess = np.split(self.ridge.means + 0.003, 2)
        features = [
            near,
            unusual,
            near - near.max(axis=1, keepdims=True).clip(0.2),
            unusual - unusual.max(axis=1, keepdims=True).clip(1.5),
            *np.sqrt(np.clip([_guesses(near, self.means), by_meaning, by_words], 0, 1)),
            np.log(usual_guess),
            self.means,
            self.deviations,
            np.sqrt(common.clip(0)),
            np.arcsinh((common - usual) / np.sqrt(usual) * 5),
            common / (common.max(axis=1, keepdims=True).clip(0) + 0.05),
        ]
        return np.dstack(np.broadcast_arrays(*features))


def _guesses(near: np.ndarray, means: np.ndarray) -> np.ndarray:
    """From the cosines with the names alone: the topics compete for a document."""
    odds = np.exp(_SHARPNESS * (near - means / 2 - _NO_TOPIC))
    return odds / (1 + odds.sum(axis=1, keepdims=True))
