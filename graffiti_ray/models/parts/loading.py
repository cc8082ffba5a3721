"""A model's parts, each opened when it is first needed, with what it has learnt since training."""

from collections.abc import Sequence
from threading import Lock

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import member
from graffiti_ray.errors import StoreError
from graffiti_ray.models import storage
from graffiti_ray.models.learnt import Learnt
from graffiti_ray.models.suggester import Suggester
from graffiti_ray.models.trained import Trained


class _Members(Struct):
    members: np.ndarray  # the sorted key hashes of its documents with tags or rejections


class StoredPart(_Members):
    trained: Trained


class _StoredLearnt(Struct):
    sizes: list[int]  # of the parts that it was learnt over
    parts: list[tuple[int, Learnt]]


class Parts:
    def __init__(self, buffers: Sequence[storage.Buffer], learnt: storage.Buffer = b"") -> None:
        self._buffers = buffers
        self._open: dict[int, Suggester] = {}
        self._members: dict[int, np.ndarray] = {}
        self._opening = Lock()
        self._loaded: dict[int, Learnt] = {}
        if len(learnt):
            stored = storage.unpack(_StoredLearnt, learnt)
            if stored.sizes != list(map(len, buffers)):
                raise StoreError("What was learnt belongs to another model; run `graffiti train`.")
            self._loaded = dict(stored.parts)

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, part: int) -> Suggester:
        with self._opening:
            if part not in self._open:
                trained = storage.unpack(StoredPart, self._buffers[part]).trained
                self._open[part] = Suggester(trained, self._loaded.get(part))
            return self._open[part]

    def learnt(self) -> dict[int, Learnt]:
        """Of the parts that have changed since training."""
        with self._opening:
            states = self._loaded | {part: opened.learnt for part, opened in self._open.items()}
        return {part: learnt for part, learnt in states.items() if learnt is not None}

    def pack_learnt(self) -> list[bytes]:
        """In chunks, of which there are none if nothing was learnt."""
        learnt = sorted(self.learnt().items())
        return storage.pack(_StoredLearnt(list(map(len, self._buffers)), learnt)) if learnt else []

    def holding(self, hashes: np.ndarray) -> np.ndarray:
        """(parts, keys): whether the part was trained on that document, or has learnt it."""
        for part, buffer in enumerate(self._buffers):
            if part not in self._members:
                self._members[part] = storage.unpack(_Members, buffer).members
        held = np.array([member(self._members[part], hashes) for part in range(len(self))])
        for part, learnt in self.learnt().items():
            held[part] |= member(learnt.changed, hashes)
        return held
