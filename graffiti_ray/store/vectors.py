"""The store's encoder, and the vectors that it has made, so that each text is encoded once."""

from collections.abc import Callable, Iterable, Sequence
from itertools import batched
from pathlib import Path

import numpy as np

from graffiti_ray.errors import StoreError
from graffiti_ray.identity import digest
from graffiti_ray.models import storage
from graffiti_ray.models.meaning.encoder import EncoderFiles
from graffiti_ray.models.stage_files import ENCODER_FILE
from graffiti_ray.store.environment import open_derived
from graffiti_ray.store.layout import Store

_BATCH = 128  # texts: what a crash can lose

Batch = tuple[list[str], np.ndarray]  # texts with their vectors
# Encodes batches of passages, or of names. It answers in any order.
EncodeBatches = Callable[[EncoderFiles, list[list[str]], bool], Iterable[Batch]]


def encoder_path(store: Store) -> Path:
    return store.path / ENCODER_FILE


def vectors_path(store: Store) -> Path:
    return store.path / "vectors"


def model_encoder_id(folder: Path) -> str:
    """Empty for a model that was trained without."""
    path = folder / ENCODER_FILE
    return storage.read(EncoderFiles, path).id if path.exists() else ""


def store_encoder(store: Store) -> EncoderFiles | None:
    """None unless the store is to be trained with meaning."""
    with store.documents.reading() as view:
        if not view.encoder_id():
            return None
    if not encoder_path(store).exists():
        raise StoreError("The store's encoder is missing: `graffiti train` fetches it again.")
    return storage.read(EncoderFiles, encoder_path(store))


class VectorCache:
    """Derived: it may be deleted."""

    def __init__(self, path: Path, files: EncoderFiles, encode: EncodeBatches) -> None:
        self._environment = open_derived(path, "vectors")
        self._table = self._environment.tables["vectors"]
        self._files, self._encode = files, encode
        self._used: set[bytes] = set()

    def encode(self, texts: Sequence[str], names: bool) -> np.ndarray:
        keys = {text: digest(self._files.id, str(names), text) for text in texts}
        self._used.update(keys.values())
        with self._environment.reading() as txn:
            held = {text: txn.get(key, db=self._table) for text, key in keys.items()}
        missing = [text for text, vector in held.items() if vector is None]
        batches = list(map(list, batched(missing, _BATCH, strict=False)))
        for batch, vectors in self._encode(self._files, batches, names) if batches else ():
            with self._environment.writing() as txn:
                for text, vector in zip(batch, vectors, strict=True):
                    held[text] = vector.tobytes()
                    txn.put(keys[text], held[text], db=self._table)
        joined = np.frombuffer(b"".join(held[text] for text in texts), np.int8)
        return joined.reshape(len(texts), self._files.dimensions)

    def drop_unused(self) -> None:
        """Those that this object was not asked for."""
        with self._environment.writing() as txn:
            for key in set(txn.cursor(self._table).iternext(values=False)) - self._used:
                txn.delete(key, db=self._table)
