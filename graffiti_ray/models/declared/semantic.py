"""What the sentence encoder says of declared tags."""

import numpy as np
from msgspec import Struct

from graffiti_ray.models.declared.kernel_ridge import KernelRidge
from graffiti_ray.models.meaning.vectors import cosines, kernel_of, trust_in

_PENALTY = 1.0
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
    def fit(cls, sample: np.ndarray, names: np.ndarray, guesses: np.ndarray) -> "Semantic":
        """`guesses` is (sample, topics)."""
        encoded = sample.any(axis=1)
        near, count = cosines(sample[encoded], names), encoded.sum() + _PRESUMED_DOCUMENTS
        means = (near.sum(axis=0) + _PRESUMED_DOCUMENTS * _PRESUMED_MEAN) / count
        squares = ((near - means) ** 2).sum(axis=0) + _PRESUMED_DOCUMENTS * _PRESUMED_DEVIATION**2
        kernel = kernel_of(cosines(sample, sample)) * np.outer(encoded, encoded)
        ridge = KernelRidge.fit(kernel, guesses, _PENALTY)
        return cls(names, sample, means, np.sqrt(squares / count), ridge, trust_in(sample))

    def features(self, vectors: np.ndarray, own: np.ndarray) -> np.ndarray:
        """(documents, topics, features)"""
        near = cosines(vectors, self.names)
        unusual = (near - self.means) / self.deviations
        kernel = kernel_of(cosines(vectors, self.sample)) * self.sample.any(axis=1)
        common, usual = self.ridge.predict(kernel, own), self.ridge.means + 0.003
        features = [
            near,
            unusual,
            near - near.max(axis=1, keepdims=True).clip(0.2),
            unusual - unusual.max(axis=1, keepdims=True).clip(1.5),
            self.means,
            self.deviations,
            np.sqrt(common.clip(0)),
            np.arcsinh((common - usual) / np.sqrt(usual) * 5),
            common / (common.max(axis=1, keepdims=True).clip(0) + 0.05),
        ]
        return np.dstack(np.broadcast_arrays(*features))
