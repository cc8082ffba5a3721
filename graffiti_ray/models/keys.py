"""How a model knows a document without holding its URL."""

from collections.abc import Iterable

import numpy as np

from graffiti_ray.identity import digest


def key_hashes(keys: Iterable[str]) -> np.ndarray:
    """All that a model keeps of a document's identity: the start of the store's digest of it."""
    return np.frombuffer(b"".join(digest(key)[:8] for key in keys), ">u8").astype(np.uint64)
