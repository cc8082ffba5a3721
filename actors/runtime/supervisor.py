"""The Master's loop: read the store, arrange the crew, give orders, publish the status."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import ray
from ray.exceptions import RayActorError, RayError

from actors.runtime.crew import Crew
from actors.runtime.spawning import actor_log, live_hosts
from actors.runtime.standing_gauge import StandingGauge
from graffiti_ray.crawl.following import count_stops
from graffiti_ray.errors import StoreError
from graffiti_ray.store.follows import Follow, is_paused, read_follows
from graffiti_ray.store.layout import Store
from graffiti_ray.store.orders import Orders
from graffiti_ray.store.published import read_published
from graffiti_ray.store.running import (
    STATUS_FILE,
    SystemStatus,
    WorkerStatus,
    claim_master,
    write_json,
)
from graffiti_ray.system.placement import Assignment

TICK_S = 0.25
LOG_EVERY_S = 30


class Supervisor:
    """Orders state all that a worker should be doing, so a stop waits behind no queue."""

    def __init__(self, store: Store, *, started: bool, training: bool) -> None:
        self.store = store
        self._lock = claim_master(store)
        self.crew = Crew(store)
        self.crawling: frozenset[str] = frozenset()
        self.training_step: str | None = None
        self.training_error: str | None = None  # of the last training that nobody waited for
        self.requested_at = 0.0  # when a worker was last heard to have made a request
        self._requests: dict[str, int] = {}  # by shard
        self._started = started
        self._collators = training
        self._stops = 0
        self._fetchers: list[int] = []  # for each command that waits for pages, the stops before it
        self._rounds: dict[int, list[str] | None] = {}  # of `start --once`, with their tags
        self._round = 0
        self._answers: dict[Assignment, ray.ObjectRef] = {}
        self._statuses: dict[Assignment, WorkerStatus] = {}
        self._published: SystemStatus | None = None
        self._error: str | None = None
        self._settings_error: str | None = None
        self._ticking = threading.Lock()
        self._ended = False
        self._log = actor_log("supervisor")
        self._training_time = StandingGauge("graffiti_collation_seconds", "Of the model in service")
        self.tick()
        threading.Thread(target=self._run, daemon=True).start()

    def tick(self) -> None:
        with self._ticking:
            if self._ended:
                return
            try:
                self._tick()
                self._error = None
            except Exception as error:
                if str(error) != self._error:
                    self._log.exception("cannot supervise")
                self._error = str(error)

    def end(self) -> None:
        with self._ticking:
            self._ended = True

    def fault(self) -> str | None:
        errors = (self._error, *(status.error for status in self._statuses.values()))
        return next(filter(None, errors), None)

    def start_collators(self) -> None:
        self._collators = True
        self.tick()

    @contextmanager
    def fetching(self) -> Iterator[Callable[[], bool]]:
        """Fetches the links of no followed tag. Yields whether `stop` has ended that."""
        with self.store.documents.reading() as view:
            stops = count_stops(view)
        self._fetchers.append(stops)
        try:
            yield lambda: self._stops > stops
        finally:
            self._fetchers.remove(stops)

    @contextmanager
    def polling_round(self, tags: list[str] | None) -> Iterator[Callable[[], int]]:
        """Yields a count of the tags that it has yet to poll."""
        with self._ticking:
            self._round = round = time.time_ns()
            self._rounds[round] = tags

        def unfinished() -> int:
            statuses = list(self._statuses.values())
            polled = {tag for status in statuses for tag, at in status.tags.items() if at >= round}
            return len(self.crawling - polled)

        try:
            yield unfinished
        finally:
            with self._ticking:
                del self._rounds[round]

    def _run(self) -> None:
        logged_at = time.monotonic()
        while not self._ended:
            time.sleep(TICK_S)
            self.tick()
            if time.monotonic() - logged_at > LOG_EVERY_S and (status := self._published):
                logged_at = time.monotonic()
                figures = len(status.hosts), len(status.workers), status.pending, status.links
                self._log.info("hosts=%d workers=%d pending=%d links=%d", *figures)
                self.store.documents.environment.forget_dead_readers()

    def _tick(self) -> None:
        try:
            self.store, self._settings_error = self.store.reloaded(), None
        except StoreError as error:  # a typo in the settings stops nothing that is running
            self._settings_error = str(error)
        store = self.store
        with store.documents.reading() as view:
            follows = read_follows(view) if self._started or self._rounds else {}
            paused, self._stops = is_paused(view), count_stops(view)
        self.crawling = frozenset(tag for tag in follows if self._crawls(tag, follows[tag]))
        self.crew.arrange(
            live_hosts(), list(follows), store.settings.system, training=self._collators
        )
        pending, links = map(store.documents.environment.count, ("pending", "links"))
        published = read_published(store)
        self._training_time.value = published.seconds if published else None
        self._hear_answers()
        for number, (assignment, worker) in enumerate(self.crew.workers.items()):
            if assignment not in self._answers:
                orders = Orders(
                    issued=time.monotonic_ns(),
                    settings=store.settings,
                    worker=number,
                    workers=len(self.crew.workers),
                    follows={tag: follows[tag] for tag in assignment.tags},
                    crawling=self.crawling,
                    polling=self._started,
                    round=self._round if self._rounds else 0,
                    fetching=self._stops in self._fetchers or (self._started and not paused),
                    pending=pending > 0,
                    links=links > 0,
                    model_version=published.version if published else 0,
                )
                self._answers[assignment] = worker.reconcile.remote(orders)
        self._publish_status(pending, links)

    def _crawls(self, tag: str, follow: Follow) -> bool:
        asked = any(tags is None or tag in tags for tags in self._rounds.values())
        return not follow.stopped and (self._started or asked)

    def _hear_answers(self) -> None:
        assignments = self.crew.workers
        self._answers = {
            assignment: ref
            for assignment, ref in self._answers.items()
            if assignment in assignments
        }
        statuses = {
            assignment: status
            for assignment, status in self._statuses.items()
            if assignment in assignments
        }
        waiting = list(self._answers.values())
        ready = set(ray.wait(waiting, num_returns=len(waiting), timeout=0)[0] if waiting else ())
        for assignment in [
            assignment for assignment, answer in self._answers.items() if answer in ready
        ]:
            try:
                statuses[assignment], requests = ray.get(self._answers.pop(assignment))
                if requests != self._requests.get(assignment.shard, 0):
                    self._requests[assignment.shard], self.requested_at = requests, time.monotonic()
            except RayActorError:
                statuses.pop(assignment, None)  # it is restarting
            except RayError as error:
                cause = str(getattr(error, "cause", error))
                statuses[assignment] = WorkerStatus(assignment.name, assignment.host, cause)
        self._statuses = statuses

    def _publish_status(self, pending: int, links: int) -> None:
        status = SystemStatus(
            started=self._started,
            address=ray.get_runtime_context().gcs_address,
            hosts=[host.name for host in self.crew.hosts],
            workers=[
                self._statuses[assignment]
                for assignment in self.crew.workers
                if assignment in self._statuses
            ],
            pending=pending,
            links=links,
            training=self.training_step,
            error=self._settings_error or self.fault() or self.training_error,
        )
        if status != self._published:
            with suppress(OSError):  # a full disk is reported by whatever needs it
                write_json(self.store.path / STATUS_FILE, status)
                self._published = status
