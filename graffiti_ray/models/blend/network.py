"""A small network that turns a candidate's features into the odds that it is right.

Its second layer also sees the strongest signals among the document's other candidates.
"""

import numpy as np
from msgspec import Struct


class Network(Struct):
    first: np.ndarray  # (features, hidden)
    first_bias: np.ndarray
    second: np.ndarray  # (hidden, narrow)
    context: np.ndarray  # (hidden, narrow)
    second_bias: np.ndarray
    last: np.ndarray  # (narrow,)
    last_bias: np.ndarray

    def logits(self, table: np.ndarray, filled: np.ndarray) -> np.ndarray:
        # Each document is multiplied on its own, so its batch cannot change the rounding.
        # In two halves, which are too small for BLAS to start threads that a busy host stalls.
        halves = table.reshape(len(table), 2, -1, table.shape[2])
        hidden = (halves @ self.first).reshape(*filled.shape, -1)
        hidden += self.first_bias
        hidden[~filled] = 0
        np.maximum(hidden, 0, out=hidden)
        narrow = hidden @ self.second
        narrow += hidden.max(axis=1, keepdims=True) @ self.context + self.second_bias
        return np.maximum(narrow, 0, out=narrow) @ self.last + self.last_bias
