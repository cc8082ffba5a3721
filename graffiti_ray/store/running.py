"""What the Master says of itself, for commands that start no Ray."""

from pathlib import Path
from typing import IO

from msgspec import Struct, json

from graffiti_ray.errors import StoreError
from graffiti_ray.files import is_locked, try_lock, write_atomically
from graffiti_ray.store.layout import Store

STATUS_FILE = "status.json"
MASTER_LOCK = "master.lock"


class WorkerStatus(Struct):
    name: str = ""
    host: str = ""
    error: str | None = None  # what keeps it from working
    tokenized: int = 0
    tags: dict[str, int] = {}  # those that it crawls, each with the last round that polled it


Report = tuple[WorkerStatus, int]  # with how many requests the worker has made


class SystemStatus(Struct):
    started: bool  # left running by `start`, rather than serving one command
    address: str  # Ray's
    hosts: list[str]
    workers: list[WorkerStatus]
    pending: int  # documents to tokenise
    links: int  # pages to fetch
    training: str | None  # the step under way
    error: str | None


def claim_master(store: Store) -> IO[str]:
    """Be the store's only Master, for as long as the result stays open."""
    # Readers hold it for a moment, and so may a Master that is dying.
    if lock := try_lock(store.path / MASTER_LOCK, wait_s=5):
        (store.path / STATUS_FILE).unlink(missing_ok=True)
        return lock
    raise StoreError("Another Ray is running this store: end that with `graffiti shutdown`.")


def write_json(path: Path, value: object) -> None:
    write_atomically(path, [json.encode(value)], durable=False)


def read_status(store: Store) -> SystemStatus | None:
    """None when nothing is running."""
    if not is_locked(store.path / MASTER_LOCK):
        return None
    try:
        return json.decode((store.path / STATUS_FILE).read_bytes(), type=SystemStatus)
    except FileNotFoundError:
        return None


def is_started(store: Store) -> bool:
    """Whether `start` has left a system running."""
    status = read_status(store)
    return bool(status and status.started)
