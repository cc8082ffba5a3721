"""What the Master says of itself, for commands that start no Ray."""

import fcntl
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from msgspec import Struct, json

from graffiti_ray.errors import StoreError
from graffiti_ray.store.layout import Store

STATUS_FILE = "status.json"
MASTER_LOCK = "master.lock"


class WorkerStatus(Struct):
    name: str = ""
    host: str = ""
    error: str | None = None  # what keeps it from working
    tokenized: int = 0
    tags: dict[str, int] = {}  # those that it crawls, each with the last round that polled it


class SystemStatus(Struct):
    started: bool  # left running by `start`, rather than serving one command
    address: str  # Ray's
    hosts: list[str]
    workers: list[WorkerStatus]
    pending: int  # documents to tokenise
    links: int  # pages to fetch
    training: str | None  # the step under way
    error: str | None


def is_locked(path: Path) -> bool:
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def claim_master(store: Store) -> IO[str]:
    """Be the store's only Master, for as long as the result stays open."""
    lock = (store.path / MASTER_LOCK).open("a")
    for _ in range(100):  # readers hold it for a moment, and so may a Master that is dying
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            (store.path / STATUS_FILE).unlink(missing_ok=True)
            return lock
        time.sleep(0.05)
    raise StoreError("Another Ray is running this store: end that with `graffiti shutdown`.")


def write_json(path: Path, value: object) -> None:
    """A reader sees the old file or the new one, whole."""
    draft = path.with_suffix(".draft")
    draft.write_bytes(json.encode(value))
    draft.replace(path)


def read_status(store: Store) -> SystemStatus | None:
    """None when nothing is running."""
    if not is_locked(store.path / MASTER_LOCK):
        return None
    try:
        return json.decode((store.path / STATUS_FILE).read_bytes(), type=SystemStatus)
    except FileNotFoundError:
        return None
