"""The actor that starts, places, watches and stops the rest, and that commands talk to."""

# Ray reads each method's signature, and some of these types are not imported.
from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import ray

from actors.runtime.spawning import MASTER, actor_log, dismiss, root_cause
from graffiti_ray.crawl.pages import waiting_links
from graffiti_ray.errors import GraffitiError
from graffiti_ray.progress import Progress
from graffiti_ray.store.layout import Store
from graffiti_ray.store.pending import count_pending
from graffiti_ray.store.published import ModelListing, Published, model_chunk, model_listing
from graffiti_ray.system.retraining import TrainingSchedule
from graffiti_ray.system.waiting import Waiter

if TYPE_CHECKING:
    from actors.runtime.supervisor import Supervisor
    from graffiti_ray.system.tagging import Tagging
    from graffiti_ray.system.trainer import Trainer


class Master:
    """Each call has a thread of its own and is safe to repeat. All that lasts is in the store."""

    def __init__(self, store_path: Path, started: bool, training: bool) -> None:
        self._store_path = store_path
        self._started = started
        self._with_collators = training
        self._log = actor_log("master")
        self._starting = threading.Lock()
        self._running: Supervisor | None = None
        self._training = threading.Lock()
        self._schedule = TrainingSchedule(time.monotonic())
        self._progress: dict[bool, tuple[str, float | None]] = {}  # of training, and of the rest
        threading.Thread(target=self._run, daemon=True).start()

    def __repr__(self) -> str:
        return MASTER

    def progress(self, training: bool) -> tuple[str, float | None]:
        return self._progress.get(training, ("Starting", None))

    def sync(self) -> None:
        """Return once the workers have been told what the store now says."""
        self._supervisor.tick()

    def drain(self, fetch: bool) -> None:
        """Return once the added documents are tokenised and, with `fetch`, their pages fetched."""
        if fetch:
            with self._supervisor.supervision.fetching(self._supervisor.store) as stopped:
                self._wait_for_pages(lambda tag: not (tag or stopped()))
                if stopped():
                    raise GraffitiError(
                        "`graffiti stop` halted the fetching: run the command again to go on."
                    )
        documents = self._supervisor.store.documents
        # Not those that a crawl adds meanwhile, which may never end.
        earlier = documents.environment.count("records")

        def pending() -> int:
            with documents.reading() as view:
                return count_pending(view, earlier)

        self._waiter().until_none("Tokenising", pending)

    def poll_once(self, tags: list[str] | None) -> None:
        """Poll the feeds of these folded tags, or of all, and fetch what they list."""
        supervision, store = self._supervisor.supervision, self._supervisor.store
        with (
            supervision.polling_round(tags) as workers_polling,
            supervision.fetching(store) as stopped,
        ):
            self._waiter(on_the_web=True).until_none("Polling feeds", workers_polling)
            self._wait_for_pages(lambda tag: tag in supervision.crawling if tag else not stopped())
            self.drain(fetch=False)  # within the round, whose workers may go with it

    def train(self) -> Published:
        with self._trainer() as trainer:
            started, failed = time.monotonic(), True
            try:
                published, failed = trainer.train(), False
            finally:
                self._schedule.note_training(started, time.monotonic(), failed=failed)
            self._supervisor.training_error = None
            self._supervisor.tick()  # so that workers predict with it from now on
            figures = published.version, published.documents, published.seconds
            self._log.info("model=%d documents=%d seconds=%.1f", *figures)
            return published

    def fit(self, ids: list[int], folder: Path) -> None:
        with self._trainer() as trainer:
            trainer.fit(ids, folder)

    def check(self, repair: bool) -> list[str]:
        """What is wrong with the caches and shards."""
        from actors.runtime.inspection import inspect_hosts

        with self._trainer():
            problems = inspect_hosts(
                self._supervisor.crew, self._supervisor.store.reloaded(), repair=repair
            )
        if repair:
            self.drain(fetch=False)
        return problems

    def suggest(self, tagging: Tagging, batches: list[bytes]) -> list[bytes | None]:
        """Each packed batch's answers, from the Collators of every host."""
        from actors.runtime.collator_pool import CollatorPool

        self._supervisor.start_collators()
        crew, deadline_s = self._supervisor.crew, self._supervisor.store.settings.system.deadline_s
        pool = CollatorPool(lambda: crew.collators, deadline_s)
        shared = pool.share(tagging)
        return pool.call_each("suggest", [(shared, batch) for batch in batches])

    def model_listing(self, version: int) -> ModelListing | None:
        return model_listing(self._supervisor.store, version)

    def model_chunk(self, folder: str, name: str, start: int) -> bytes:
        return model_chunk(self._supervisor.store, folder, name, start)

    def dismiss_crew(self) -> None:
        self._supervisor.end()
        for name in ray.util.list_named_actors():
            if name != MASTER:
                dismiss(name)

    def _wait_for_pages(self, of_tag: Callable[[str | None], bool]) -> None:
        def links() -> int:
            with self._supervisor.store.documents.reading() as view:
                return sum(of_tag(link.tag) for link in waiting_links(view))

        self._waiter(on_the_web=True).until_none("Fetching pages", links)

    @contextmanager
    def _trainer(self) -> Iterator[Trainer]:
        def report(step: str, share: float | None) -> None:
            self._progress[True] = step, share
            self._supervisor.training_step = step

        with self._training:
            self._supervisor.start_collators()
            from actors.runtime.trainer import cluster_trainer

            try:
                report("Collating", None)
                yield cluster_trainer(
                    self._supervisor.crew,
                    self._supervisor.store.reloaded(),
                    self._waiter(report).until_none,
                    report,
                )
            finally:
                self._supervisor.training_step = None

    def _waiter(self, progress: Progress | None = None, *, on_the_web: bool = False) -> Waiter:
        """`on_the_web`, any request counts as progress."""
        supervisor = self._supervisor
        supervisor.tick()
        return Waiter(
            deadline_s=lambda: supervisor.store.settings.system.deadline_s,
            fault=supervisor.fault,
            progress=progress
            or (lambda step, share: self._progress.update({False: (step, share)})),
            active_at=lambda: supervisor.supervision.requested_at if on_the_web else 0,
        )

    @property
    def _supervisor(self) -> Supervisor:
        """Made on first use, so that whatever prevents it reaches the command as an error."""
        with self._starting:
            if self._running is None:
                from actors.runtime.supervisor import Supervisor

                store, training = Store(self._store_path), self._with_collators
                self._running = Supervisor(store, started=self._started, training=training)
            return self._running

    def _run(self) -> None:
        while True:
            try:
                store = self._supervisor.store
                idle = self._started and not self._training.locked()
                if idle and self._schedule.is_due(time.monotonic(), store):
                    self.train()
            except Exception as error:
                self._log.exception("failed; the last model stays in service")
                if self._running:
                    self._running.training_error = f"Training failed: {root_cause(error)}"
            time.sleep(1)
