"""Asking a model about many documents: on every host of a started system, or on every core."""

import threading
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from graffiti_ray.errors import GraffitiError
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.store.layout import Store
from graffiti_ray.store.running import is_started

if TYPE_CHECKING:
    from actors.runtime.system import System
    from graffiti_ray.system.tagging import Tagging

_FEW = 256  # queries, which this process answers sooner than it could hand them out


class BulkTagging:
    """Safe to share between threads. It keeps its line to the Master from one call to the next."""

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._system: System | None = None
        self._asking = threading.Lock()
        self._attached = ExitStack()
        weakref.finalize(self, self._attached.close)

    def suggest_batch(
        self, model: TagModel, queries: Sequence[Query], /, **options: Any
    ) -> list[list[Suggestion]]:
        """As `model.suggest_batch(queries, **options)`."""
        if len(queries) < _FEW:
            return model.suggest_batch(queries, **options)
        from graffiti_ray.models.all_cores import suggest_on_all_cores
        from graffiti_ray.system.tagging import suggest_on_hosts

        if self._store and is_started(self._store):
            return suggest_on_hosts(self._ask_collators, model, queries, **options)
        return suggest_on_all_cores(model, queries, **options)

    def _ask_collators(self, tagging: Tagging, batches: list[bytes]) -> list[bytes | None]:
        from actors.runtime.system import attach

        assert self._store
        with self._asking:
            try:
                self._system = self._system or self._attached.enter_context(attach(self._store))
                return self._system.suggest(tagging, batches)
            except GraffitiError:  # the system has stopped or is stuck, and the model is here too
                self._system = None
                self._attached.close()
                return [None] * len(batches)
