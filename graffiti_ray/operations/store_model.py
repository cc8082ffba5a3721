"""A store's model as it stands now, for a process that outlives decisions and trainings."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from graffiti_ray.errors import GraffitiError
from graffiti_ray.models.stage_files import has_stages
from graffiti_ray.models.suggestion import Example
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.operations.learning import Learner
from graffiti_ray.operations.store_rules import StoreRules
from graffiti_ray.progress import Notify, silent
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import PUBLISHED_FILE

if TYPE_CHECKING:
    from graffiti_ray.models.stages import Stages
    from graffiti_ray.operations.stages import StoreStages


class StoreModel:
    """Follows a store through decisions and trainings. Safe to share between threads."""

    def __init__(self, store: Store, notify: Notify = silent) -> None:
        self.store = store
        self._notify = notify
        self._lock = threading.RLock()
        self._published_path = store.model_path / PUBLISHED_FILE
        self._published = self._published_file()
        self._learner = Learner(store)
        self._transaction = -1
        self._own: dict[str, Example] = {}  # learnt in memory alone
        self._rules: StoreRules
        self._followed: StoreStages | None = None
        self._stages: tuple[StoreRules | None, Stages | None] = None, None

    def is_behind(self) -> bool:
        with self.store.documents.reading() as view:
            return (view.txn.id(), self._published_file()) != (self._transaction, self._published)

    def current(self) -> tuple[TagModel, StoreRules]:
        """With all that was stored before this call."""
        with self._lock:
            if (published := self._published_file()) != self._published:
                self._published = published
                self._take_new_model()
            learner = self._learner
            with self.store.documents.reading() as view:
                if (transaction := view.txn.id()) != self._transaction:
                    learner.catch_up(view)
                    margin = learner.baseline.settings.verdict_margin
                    retagged = learner.book is not learner.trained_book
                    self._rules = StoreRules(self.store, learner.book, margin, retagged=retagged)
                    self._transaction = transaction
            return learner.model, self._rules

    def stages(self) -> Stages | None:
        """Meaning and declared tags, as of the last `current`. Only then are they imported."""
        with self._lock:
            if self._stages[0] is not self._rules:
                self._stages = self._rules, self._current_stages()
            return self._stages[1]

    def _current_stages(self) -> Stages | None:
        folder = self._learner.folder
        if not (self._rules.book.declared or (folder and has_stages(folder))):
            return None
        from graffiti_ray.operations.stages import StoreStages

        if self._followed is None or self._followed.learner is not self._learner:
            self._followed = StoreStages(self.store, self._learner)
        stages = self._followed.current()
        return stages.learnt(list(self._own.values())) if self._own else stages

    def learn_in_memory(self, examples: list[Example]) -> None:
        with self._lock:
            self._own |= {example.key: example for example in examples}
            self._learner.keeps = False
            self.current()[0].learn(examples)
            self._stages = None, None

    def keep(self) -> int:
        """Spare later processes the learning. Gives the documents learnt since training."""
        with self._lock:
            self.current()
            self._learner.keep()
            return len(self._learner.position.documents)

    def _take_new_model(self) -> None:
        try:
            self._learner, self._transaction = Learner(self.store), -1
        except GraffitiError as error:
            self._notify(f"The last model stays in service. {error}")
        else:
            if self._own:
                self.learn_in_memory(list(self._own.values()))

    def _published_file(self) -> tuple[int, int] | None:
        with suppress(OSError):
            status = self._published_path.stat()
            return status.st_ino, status.st_mtime_ns
        return None
