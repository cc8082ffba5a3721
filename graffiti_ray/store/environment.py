"""Opening LMDB, and turning its faults into sentences."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import lmdb

from graffiti_ray.errors import StoreError

MAP_SIZE = 1 << 40  # address space only: the file grows as it fills
ROOM_TO_START = 1 << 18
REMEDY = "try `graffiti check --repair`, else restore a backup."
Transaction = Any  # lmdb.Transaction


def pack_id(number: int) -> bytes:
    """Big-endian, so that keys sort as their numbers do."""
    return number.to_bytes(4, "big")


def unpack_id(packed: bytes) -> int:
    return int.from_bytes(packed, "big")


class DamagedError(StoreError):
    pass


class Environment:
    """One LMDB folder and its named tables. Get it from `open_environment`."""

    def __init__(self, path: Path, tables: tuple[str, ...]) -> None:
        self.path = path
        with self._translating():
            path.mkdir(parents=True, exist_ok=True)
            # On a full disk, LMDB dies of SIGBUS on a new lock file or leaves half a header.
            if not (path / "lock.mdb").exists() and shutil.disk_usage(path).free < ROOM_TO_START:
                raise StoreError(
                    f"The disk of {path} is full: free some space and run the command again."
                )
            self._env: Any = lmdb.open(
                str(path), map_size=MAP_SIZE, max_dbs=len(tables), max_readers=1024, mode=0o700
            )
            self.forget_dead_readers()
            self.tables = {name: self._env.open_db(name.encode()) for name in tables}

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._translating(), self._env.begin() as txn:
            yield txn

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """On disk when the block ends. Never nest it, or await inside it."""
        with self._translating(), self._env.begin(write=True) as txn:
            yield txn

    def count(self, table: str) -> int:
        with self.reading() as txn:
            return int(txn.stat(self.tables[table])["entries"])

    def forget_dead_readers(self) -> None:
        """A killed reader would make the file grow with every commit."""
        self._env.reader_check()

    def copy_to(self, folder: Path) -> None:
        with self._translating():
            folder.mkdir(parents=True)
            self._env.copy(str(folder), compact=True)

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (
            lmdb.CorruptedError,
            lmdb.InvalidError,
            lmdb.PageNotFoundError,
            lmdb.VersionMismatchError,
        ) as error:
            raise DamagedError(f"{self.path} is damaged: {REMEDY}") from error
        except lmdb.Error as error:
            # A write that a full disk cuts short comes back as a plain I/O error.
            raise StoreError(
                f"Cannot write to {self.path} ({error}): if its disk is full, free some space"
                " and run the command again; nothing that was stored is lost."
            ) from error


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
