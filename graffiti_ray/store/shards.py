"""A worker's documents as word IDs. A shard can be rebuilt from the registry."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graffiti_ray.models.pieces import renumber
from graffiti_ray.store.environment import open_derived, pack_id

DIGEST_BYTES = 16
WORD_ID = np.dtype("<u4")


@dataclass
class ShardContents:
    """Some documents' words, renumbered within this shard."""

    found: NDArray[np.bool_]  # for each document asked for
    lengths: NDArray[np.int64]  # of those found
    term_ids: NDArray[np.int64]  # the registry's IDs of the distinct words
    words: NDArray[np.int32]  # positions in `term_ids`, documents end to end


class Shard:
    def __init__(self, path: Path) -> None:
        self.environment = open_derived(path, "words")
        self._words = self.environment.tables["words"]

    def put(self, documents: Iterable[tuple[int, bytes, NDArray[np.uint32]]]) -> None:
        """Each is a document's ID, the digest of what was tokenised, and its word IDs."""
        with self.environment.writing() as txn:
            for id, digest, words in documents:
                txn.put(pack_id(id), digest + words.astype(WORD_ID).tobytes(), db=self._words)

    def drop(self, ids: Iterable[int]) -> None:
        with self.environment.writing() as txn:
            for id in ids:
                txn.delete(pack_id(id), db=self._words)

    def collate(self, ids: Sequence[int], digests: Sequence[bytes]) -> ShardContents:
        """A document that is held in another version than the one asked for is not found."""
        found, held = np.zeros(len(ids), bool), []
        with self.environment.reading() as txn:
            for row, (id, digest) in enumerate(zip(ids, digests, strict=True)):
                value = txn.get(pack_id(id), db=self._words)
                if value and value.startswith(digest):
                    found[row] = True
                    held.append(value[DIGEST_BYTES:])
        lengths = np.array([len(value) // WORD_ID.itemsize for value in held], np.int64)
        return ShardContents(found, lengths, *renumber(np.frombuffer(b"".join(held), WORD_ID)))
