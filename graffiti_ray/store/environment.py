"""Opening LMDB, and its transactions."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import lmdb

from graffiti_ray.errors import StoreError
from graffiti_ray.store.lmdb_files import (
    DATA_FILE,
    LOCK_FILE,
    DamagedError,
    create,
    damaged,
    is_whole,
    is_writable,
    read_only,
    refuse_full_disk,
    translating,
)
from graffiti_ray.store.memory_map import Transactions, headroom, map_size

MOST_READERS = 1024
Transaction = Any  # lmdb.Transaction


def pack_id(number: int) -> bytes:
    """Big-endian, so that keys sort as their numbers do."""
    return number.to_bytes(4, "big")


def unpack_id(packed: bytes) -> int:
    return int.from_bytes(packed, "big")


class Environment:
    """One LMDB folder and its named tables. Get it from `open_environment`."""

    def __init__(self, path: Path, tables: tuple[str, ...]) -> None:
        self.path = path
        self._transactions = Transactions()
        if not (path / DATA_FILE).exists():
            create(path)
        self.is_writable = is_writable(path)
        with translating(self.path):
            used = (path / DATA_FILE).stat().st_size
            if not used:  # LMDB would begin again, empty
                raise damaged(self.path)
            if self.is_writable and not (path / LOCK_FILE).exists():
                refuse_full_disk(path)
            self._mapped = map_size(used)
            self._env: Any = lmdb.open(
                str(path),
                map_size=self._mapped,
                max_dbs=len(tables),
                max_readers=MOST_READERS,
                mode=0o700,
                readonly=not self.is_writable,
                lock=self.is_writable,
            )
            self._page_bytes = self._env.stat()["psize"]
            self._refuse_cut_file()
            self.forget_dead_readers()
            with self.reading() as txn:
                names = tables if self.is_writable else [t for t in tables if txn.get(t.encode())]
            self.tables = {name: self._open_table(name) for name in names}

    def reading(self) -> AbstractContextManager[Transaction]:
        return self._transaction(write=False)

    def writing(self) -> AbstractContextManager[Transaction]:
        """On disk when the block ends. Never nest it, or await inside it."""
        if not self.is_writable:
            raise read_only(self.path)
        return self._transaction(write=True)

    def count(self, table: str) -> int:
        with self.reading() as txn:
            return int(txn.stat(self.tables[table])["entries"])

    def forget_dead_readers(self) -> None:
        """A killed reader would make the file grow with every commit."""
        self._env.reader_check()

    def copy_to(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        with self.reading() as txn, translating(folder):
            self._env.copy(str(folder), compact=True, txn=txn)

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[Transaction]:
        with translating(self.path):
            is_outgrown = False
            while True:
                must_grow = is_outgrown or (write and self._is_short_of_room())
                if must_grow and not self._transactions.between(self._grow) and is_outgrown:
                    raise StoreError(f"{self.path} grew while it was being read: try again.")
                thread = self._transactions.enter()
                try:
                    try:
                        txn = self._env.begin(write=write)
                    except lmdb.MapResizedError:  # by another process
                        is_outgrown = True
                        continue
                    with txn:
                        yield txn
                    return
                finally:
                    self._transactions.leave(thread)

    def _used(self) -> int:
        return int(self._env.info()["last_pgno"] + 1) * self._page_bytes

    def _is_short_of_room(self) -> bool:
        thread = self._transactions.enter()
        try:
            used = self._used()
        finally:
            self._transactions.leave(thread)
        return 2 * (self._mapped - used) < used + headroom()

    def _grow(self) -> None:
        if (size := map_size(self._used(), self._mapped)) > self._mapped:
            self._env.set_mapsize(size)
            self._mapped = size

    def _open_table(self, name: str) -> Any:
        return self._env.open_db(name.encode(), create=self.is_writable)

    def _refuse_cut_file(self) -> None:
        """Reading past its end would be a bus error. A sound file may lack its last free pages."""
        used, size = self._used(), (self.path / DATA_FILE).stat().st_size
        if size < used and (size % self._page_bytes or not is_whole(self.path)):
            self._env.close()
            raise damaged(self.path)


_open: WeakValueDictionary[Path, Environment] = WeakValueDictionary()
_opening = threading.Lock()


def open_environment(path: Path, *tables: str) -> Environment:
    """LMDB allows a process one handle for a folder, so callers share it."""
    path = path.resolve()
    with _opening:
        environment = _open.get(path) or Environment(path, tables)
        _open[path] = environment
        return environment


def open_derived(path: Path, *tables: str) -> Environment:
    """For what can be rebuilt: a damaged one starts again, empty."""
    try:
        return open_environment(path, *tables)
    except DamagedError:
        shutil.rmtree(path)
    return open_environment(path, *tables)
