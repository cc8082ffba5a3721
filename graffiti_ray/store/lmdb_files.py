"""LMDB's files: making them, telling whether they are whole, and their faults as sentences."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import lmdb

from graffiti_ray.errors import StoreError
from graffiti_ray.files import new_folder
from graffiti_ray.store.memory_map import map_size

DATA_FILE, LOCK_FILE = "data.mdb", "lock.mdb"
ROOM_TO_START = 1 << 18
# A compacting copy visits every page that is in use.
READ_EVERY_PAGE = """
import lmdb, os, sys
path, size, lock = sys.argv[1:]
environment = lmdb.open(path, map_size=int(size), readonly=True, lock=lock == "True")
environment.copyfd(os.open(os.devnull, os.O_WRONLY), compact=True)
"""


class DamagedError(StoreError):
    pass


def create(path: Path) -> None:
    """Aside, so that a folder without a whole header is always a damaged one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        refuse_full_disk(path.parent)
        with new_folder(path) as draft, translating(path):
            lmdb.open(str(draft), map_size=ROOM_TO_START, mode=0o700, lock=False).close()
    except OSError as error:
        if error.errno in (errno.EROFS, errno.EACCES):
            raise read_only(path) from error
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
            raise
        if path / DATA_FILE not in path.iterdir():  # else another process was first
            raise damaged(path) from error


def refuse_full_disk(folder: Path) -> None:
    """LMDB would die of SIGBUS on a new lock file, or leave half a header."""
    if shutil.disk_usage(folder).free < ROOM_TO_START:
        raise StoreError(
            f"The disk of {folder} is full: free some space and run the command again."
        )


@contextmanager
def translating(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        lmdb.CorruptedError,
        lmdb.InvalidError,
        lmdb.PageNotFoundError,
        lmdb.VersionMismatchError,
    ) as error:
        raise damaged(path) from error
    except (lmdb.MapFullError, lmdb.MemoryError) as error:
        raise StoreError(
            f"{path} needs more address space: raise `ulimit -v` and run the command"
            " again; nothing that was stored is lost."
        ) from error
    except lmdb.Error as error:
        # A write that a full disk cuts short comes back as a plain I/O error.
        raise StoreError(
            f"Cannot write to {path} ({error}): if its disk is full, free some"
            " space and run the command again; nothing that was stored is lost."
        ) from error


def damaged(path: Path) -> DamagedError:
    return DamagedError(f"{path} is damaged: restore a backup, or add your sources to a new store.")


def is_whole(path: Path) -> bool:
    """Tried in another process, since LMDB crashes on a page that is missing or garbled."""
    import subprocess

    size = (path / DATA_FILE).stat().st_size if (path / DATA_FILE).exists() else 0
    if not size:
        return False
    arguments = map(str, (path, map_size(size), is_writable(path)))
    command = [sys.executable, "-P", "-c", READ_EVERY_PAGE, *arguments]
    return subprocess.run(command, capture_output=True).returncode == 0


def is_writable(path: Path) -> bool:
    lock = path / LOCK_FILE
    return all(os.access(f, os.W_OK) for f in (path / DATA_FILE, lock if lock.exists() else path))


def read_only(path: Path) -> StoreError:
    return StoreError(f"{path} is read-only: `graffiti backup` makes a copy that can be changed.")
