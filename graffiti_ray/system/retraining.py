"""When a started system trains by itself."""

from graffiti_ray.settings.system import SystemSettings
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import Published, model_fingerprint, read_published

REST_FACTOR = 4  # so that training takes at most a fifth of the time from crawling


def store_state(store: Store) -> tuple[str, int, Published | None]:
    """The fingerprint, the count of changes and the model that a RetrainPolicy goes by."""
    with store.documents.reading() as view:
        fingerprint = model_fingerprint(store, view.fingerprint())
        changes = view.value("changes", int, 0)
    return fingerprint, changes, read_published(store)


class RetrainPolicy:
    def __init__(self, now: float) -> None:
        self._fingerprint = ""
        self._changed_at = self._rested_at = now

    def is_due(
        self,
        now: float,
        fingerprint: str,
        changes: int,
        published: Published | None,
        settings: SystemSettings,
    ) -> bool:
        """`fingerprint` is the one that a model trained now would have."""
        if fingerprint != self._fingerprint:
            self._fingerprint, self._changed_at = fingerprint, now
        current = published is not None and published.fingerprint == fingerprint
        if not settings.auto_train or not changes or current or now < self._rested_at:
            return False
        if now - self._changed_at >= settings.retrain_quiet_s:
            return True
        changed = changes - published.changes if published else changes
        enough = max(100, settings.retrain_share * published.documents if published else 0)
        return changed >= enough and now - self._rested_at >= settings.retrain_quiet_s / 2

    def note_training(self, started: float, ended: float, *, failed: bool) -> None:
        rest = REST_FACTOR * (ended - started)
        self._rested_at = ended + (max(rest, 60) if failed else rest)
