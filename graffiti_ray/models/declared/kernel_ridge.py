"""Ridge regression in its dual form, for a few thousand documents and a few dense targets."""

import numpy as np
from msgspec import Struct


class KernelRidge(Struct):
    weights: np.ndarray  # (members, targets)
    echo: np.ndarray  # for each member: how much of its own weights comes back to it
    means: np.ndarray  # of the targets

    @classmethod
    def fit(cls, kernel: np.ndarray, targets: np.ndarray, penalty: float) -> KernelRidge:
        """`kernel` is (members, members)."""
        means = targets.sum(axis=0) / (len(targets) + 1)
        inverse = np.linalg.inv(kernel + penalty * np.eye(len(kernel), dtype=np.float32))
        weights = (inverse @ (targets - means)).astype(np.float32)
        return cls(weights, 1 / inverse.diagonal() - penalty, means)

    def predict(self, kernel: np.ndarray, own: np.ndarray) -> np.ndarray:
        """`kernel` is (documents, members). A member (`own` >= 0) is predicted as if left out."""
        # Row by row, so that its batch cannot change a document's rounding.
        predicted = (kernel[:, None] @ self.weights)[:, 0] + self.means
        rows = (own >= 0).nonzero()[0]
        predicted[rows] -= self.weights[own[rows]] * self.echo[own[rows], None]
        return predicted
