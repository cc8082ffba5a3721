"""When learning on top of the published model is no longer enough."""

from typing import Literal

from graffiti_ray.errors import GraffitiError
from graffiti_ray.store.baseline import Baseline
from graffiti_ray.store.documents import View
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import read_published

LEAST_CHANGES = 20
MOST_CHANGES = 3000  # a model learns no more on top of its training
REST_FACTOR = 4  # so that training takes at most a fifth of the time from crawling

Reason = Literal["no model", "unusable model", "other settings", "other vocabulary", "many changes"]


def why_train(store: Store) -> Reason | None:
    """None if the published model will do, with the changes learnt on top of it."""
    from graffiti_ray.models.tag_model import TagModel
    from graffiti_ray.store.vectors import model_encoder_id

    with store.documents.reading() as view:
        if not any(view.records()):
            return None
        if not store.model_path.exists():
            return "no model"
        folder, published = store.model_path.resolve(), read_published(store)
        try:
            baseline = Baseline.load(folder)
            TagModel.load(folder)
            encoder = model_encoder_id(folder)
        except GraffitiError:
            return "unusable model"
        if published is None:
            return "unusable model"
        if (baseline.settings, encoder) != (store.settings.models, view.value("encoder", str, "")):
            return "other settings"
        trained, book = baseline.book(), view.book()
        if (trained.concepts, trained.concept_aliases) != (book.concepts, book.concept_aliases):
            return "other vocabulary"
        share = store.settings.system.retrain_share * published.documents
        enough = int(min(max(LEAST_CHANGES, share), MOST_CHANGES))
        many = _has_changes(view, baseline, published.changes, enough)
        return "many changes" if many else None


def count_changes(store: Store) -> int:
    """The documents that teach something else than they did at the last training."""
    published, baseline = read_published(store), Baseline.load(store.model_path)
    with store.documents.reading() as view:
        records = map(view.record, view.changed_since(published.changes if published else 0))
        return sum(baseline.is_news(record) for record in records if record)


def _has_changes(view: View, baseline: Baseline, since: int, enough: int) -> bool:
    ids = view.changed_since(since)
    for record in filter(None, map(view.record, ids if len(ids) >= enough else ())):
        enough -= baseline.differs(record)
        if not enough:
            return True
    return False


class TrainingSchedule:
    """For a server or a started system: it waits for a quiet moment, and rests in between."""

    def __init__(self, now: float) -> None:
        self._state: object = None
        self._reason: Reason | None = None
        self._changed_at = -float("inf")  # what was stored before the start has had its quiet
        self._due_since = self._rested_at = now

    def is_due(self, now: float, store: Store, quiet_s: float | None = None) -> bool:
        """Quick while the store stays as it is."""
        settings = store.settings.system
        with store.documents.reading() as view:
            state = view.fingerprint(), store.settings, store.model_path.resolve()
        if state != self._state:
            if self._state is not None:
                self._changed_at = now
            if self._reason is None:
                self._due_since = now
            self._state, self._reason = state, why_train(store)
        if self._reason is None or now < self._rested_at:
            return False
        if self._reason == "unusable model":
            return True
        # A crawl may never be quiet.
        waited_s = max(now - self._changed_at, (now - self._due_since) / 2)
        return settings.auto_train and waited_s >= (quiet_s or settings.retrain_quiet_s)

    def note_training(self, started: float, ended: float, *, failed: bool) -> None:
        rest = REST_FACTOR * (ended - started)
        self._due_since, self._rested_at = ended, ended + (max(rest, 60) if failed else rest)
