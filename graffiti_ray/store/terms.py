"""One ID for each word: the central table, and each host's copy of what it has needed."""

import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

from graffiti_ray.store.environment import (
    Environment,
    open_derived,
    open_environment,
    pack_id,
    unpack_id,
)
from graffiti_ray.store.lmdb_files import DATA_FILE


class TermTable:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self._ids = environment.tables["ids"]
        self._words = environment.tables["words"]

    def known(self, words: Sequence[str]) -> dict[str, int]:
        with self.environment.reading() as txn:
            found = txn.cursor(self._ids).getmulti([word.encode() for word in words])
        return {key.decode(): unpack_id(id) for key, id in found}

    def words(self, ids: Iterable[int]) -> list[str]:
        """An ID that it does not have is left out."""
        with self.environment.reading() as txn:
            found = txn.cursor(self._words).getmulti(list(map(pack_id, ids)))
        return [word.decode() for _, word in found]


class TermStore(TermTable):
    def __init__(self, path: Path) -> None:
        super().__init__(open_environment(path, "ids", "words", "values"))
        self._values = self.environment.tables["values"]

    def identity(self) -> str:
        """Stamps the caches and shards that use these IDs.

        A copy of the table goes on to give out other IDs than the original, so it gets an
        identity of its own.
        """
        file = str((self.environment.path / DATA_FILE).stat().st_ino).encode()
        with self.environment.writing() as txn:
            if txn.get(b"file", db=self._values) != file:
                txn.put(b"file", file, db=self._values)
                txn.put(b"identity", uuid.uuid4().hex[:16].encode(), db=self._values)
            return str(txn.get(b"identity", db=self._values), "ascii")

    def register(self, words: Sequence[str]) -> list[int]:
        """The words' IDs; a new word gets the next one."""
        keys = [word.encode() for word in words]
        with self.environment.writing() as txn:
            ids = dict(txn.cursor(self._ids).getmulti(keys))
            unknown = sorted(set(keys) - ids.keys())
            first = txn.stat(self._words)["entries"]
            new = [(key, pack_id(first + offset)) for offset, key in enumerate(unknown)]
            txn.cursor(self._ids).putmulti(new)
            txn.cursor(self._words).putmulti([(id, key) for key, id in new], append=True)
        ids.update(new)
        return [unpack_id(ids[key]) for key in keys]

    def __len__(self) -> int:
        return self.environment.count("words")


class TermCache(TermTable):
    """Holds only what never changes, so it can be deleted at any time."""

    def __init__(self, path: Path) -> None:
        super().__init__(open_derived(path, "ids", "words"))

    def remember(self, ids: dict[str, int]) -> None:
        with self.environment.writing() as txn:
            pairs = sorted((word.encode(), pack_id(id)) for word, id in ids.items())
            txn.cursor(self._ids).putmulti(pairs)
            txn.cursor(self._words).putmulti(sorted((id, word) for word, id in pairs))

    def contents(self) -> dict[str, int]:
        with self.environment.reading() as txn:
            return {key.decode(): unpack_id(id) for key, id in txn.cursor(self._ids)}
