"""A store's running system, as commands use it. It imports no Ray."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from actors.runtime.connection import Connection
from actors.runtime.private_ray import TOKEN_FILE, PrivateRay, end_started_ray, read_ray_info
from graffiti_ray.progress import Notify, Progress, silent
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import Published
from graffiti_ray.store.running import read_status

if TYPE_CHECKING:
    from graffiti_ray.system.tagging import Tagging


class System:
    def __init__(
        self,
        store: Store,
        address: str | None,
        notify: Notify,
        *,
        start: bool,
        training: bool,
    ) -> None:
        self._store = store
        self._cluster = (
            address or os.environ.get("GRAFFITI_ADDRESS") or store.settings.system.address
        )
        self._notify = notify
        self._start = start
        self._training = training
        self._own_ray: PrivateRay | None = None
        self._connection: Connection | None = None

    def warm_up(self) -> None:
        """Begin to start a private Ray, if one will be needed, and return at once."""
        if not (self._cluster or self._own_ray or read_status(self._store)):
            self._own_ray = PrivateRay.launch(
                self._store, started=self._start, training=self._training
            )

    def drain(self, progress: Progress = silent, *, fetch: bool = False) -> None:
        """Wait until the added documents are tokenised and, with `fetch`, have their pages."""
        self._connect(progress).call("drain", fetch, progress=progress)

    def poll_once(self, tags: list[str] | None, progress: Progress = silent) -> None:
        """Poll the feeds of these folded tags, or of all, and drain the queue."""
        self._connect(progress).call("poll_once", tags, progress=progress)

    def train(self, progress: Progress = silent) -> Published:
        return self._connect(progress).call("train", progress=progress, training=True)

    def fit(self, ids: Sequence[int], folder: Path, progress: Progress = silent) -> None:
        """Train on just these stored documents, into a folder, and publish nothing."""
        folder.mkdir(parents=True, exist_ok=True)
        arguments = list(ids), folder.resolve()
        self._connect(progress).call("fit", *arguments, progress=progress, training=True)

    def suggest(self, tagging: Tagging, batches: list[bytes]) -> list[bytes | None]:
        """Each packed batch's answers, from the Collators of every host."""
        return self._connect(silent).call("suggest", tagging, batches)

    def check(self, progress: Progress = silent, *, repair: bool) -> list[str]:
        return self._connect(progress).call("check", repair, progress=progress, training=True)

    def sync(self, progress: Progress = silent) -> None:
        """Wait until the Master is up and has passed the store's follows on to the workers."""
        self._connect(progress).call("sync", progress=progress)

    def dashboard(self) -> tuple[str | None, Path]:
        """Its URL, and the file with the token that it asks for."""
        url = self._connect(silent).call("dashboard")
        private = read_ray_info(self._store) is not None
        return url, self._store.path / TOKEN_FILE if private else Path("~/.ray/auth_token")

    def shutdown(self) -> bool:
        """End what `start` left running, if anything. A cluster's own Ray stays up."""
        if end_started_ray(self._store):
            return True
        status = read_status(self._store)
        if status and status.started:
            self._connect(silent).call("end")
        return bool(status and status.started)

    def close(self, *, failed: bool) -> None:
        try:
            if self._connection:
                self._connection.close()
        finally:
            if self._own_ray and (failed or not self._start):
                self._own_ray.end()

    def _connect(self, progress: Progress) -> Connection:
        if self._connection is None:
            progress("Starting Ray", None)
            self._connection = self._find_ray()
        return self._connection

    def _find_ray(self) -> Connection:
        waiting_since: float | None = time.monotonic()
        while not self._cluster:
            self.warm_up()
            info = self._own_ray.wait() if self._own_ray else read_ray_info(self._store)
            if info and (self._own_ray or info.started):
                return Connection.to_private_ray(info.socket)
            status = read_status(self._store)
            if info is None and status and status.started:
                return Connection.to_cluster(self._store, status.address)
            if waiting_since and time.monotonic() - waiting_since > 0.2:
                self._notify("Another command is using this store: waiting for it to finish.")
                waiting_since = None
            time.sleep(0.05)
        return Connection.to_cluster(self._store, self._cluster)


@contextmanager
def attach(
    store: Store,
    address: str | None = None,
    notify: Notify = silent,
    *,
    start: bool = False,
    training: bool = True,
) -> Iterator[System]:
    """The store's running system, or else a private one that starts on first use.

    That one ends with the block, unless `start` leaves it running. Without `training`, its
    Collators start only when asked for.
    """
    system, failed = System(store, address, notify, start=start, training=training), True
    try:
        yield system
        failed = False
    finally:
        system.close(failed=failed)
