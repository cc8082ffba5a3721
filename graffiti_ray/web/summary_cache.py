"""The store's summary, for a page that asks every second."""

import threading
import time

from msgspec.structs import replace

from graffiti_ray.operations.status import Summary, summarise
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import is_current, read_published
from graffiti_ray.store.running import read_status

REST_FACTOR = 20  # so that summing up takes a small share of a core


class SummaryCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._latest: tuple[object, Summary] | None = None
        self._rest_until = 0.0

    def get(self) -> Summary:
        """The counts lag in proportion to their cost; the model and the system do not."""
        store = self._store.reloaded()
        system, model = read_status(store), read_published(store)
        with store.documents.reading() as view:
            version = view.txn.id(), system, model
        with self._lock:
            start = time.monotonic()
            if self._latest is None or (start > self._rest_until and self._latest[0] != version):
                self._latest = version, summarise(store)
                self._rest_until = start + REST_FACTOR * (time.monotonic() - start)
            summary = self._latest[1]
        current = is_current(store)
        return replace(
            summary, running=system is not None, system=system, model=model, model_current=current
        )
