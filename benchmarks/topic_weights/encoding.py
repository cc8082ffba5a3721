"""The default encoder's vectors, kept between runs in the system's temporary folder."""

import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from graffiti_ray.models.meaning.download import load_encoder
from graffiti_ray.models.meaning.encoder import passage
from graffiti_ray.models.suggestion import Query
from graffiti_ray.store.vectors import VectorCache
from graffiti_ray.system.encoding import encode_here

VECTORS = Path(tempfile.gettempdir()) / "graffiti-benchmark-vectors"
default_encoder = cache(load_encoder)


@cache
def _cache() -> VectorCache:
    return VectorCache(VECTORS, default_encoder(), encode_here)


def encode(texts: Sequence[str], names: bool) -> np.ndarray:
    return _cache().encode(texts, names)


def vectors_of(queries: Sequence[Query]) -> np.ndarray:
    return encode([passage(query.title, query.text) for query in queries], False)
