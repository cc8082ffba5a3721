"""What the Master says of itself, for commands that start no Ray."""

import fcntl
from pathlib import Path
from typing import IO, Any

from msgspec import Struct, json

from graffiti_ray.store.layout import Store

STATUS_FILE = "status.json"
MASTER_LOCK = "master.lock"


class WorkerStatus(Struct):
    name: str = ""
    host: str = ""
    error: str | None = None  # what keeps it from working
    tokenized: int = 0
    finished_round: int = 0  # the last round of `start --once` whose feeds it has all polled
    tags: dict[str, dict[str, Any]] = {}  # live figures of the followed tags that it owns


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
    """Wait to be the store's only Master, which holds as long as the result stays open."""
    lock = (store.path / MASTER_LOCK).open("a")
    fcntl.flock(lock, fcntl.LOCK_EX)
    (store.path / STATUS_FILE).unlink(missing_ok=True)
    return lock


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
