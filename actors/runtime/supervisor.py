"""The Master's loop: read the store, arrange the crew, give orders, publish the status."""

import threading
import time
from collections.abc import Collection
from contextlib import suppress

import ray
from ray.exceptions import RayActorError, RayError

from actors.runtime.crew import Crew
from actors.runtime.spawning import actor_log, live_hosts, root_cause
from actors.runtime.standing_gauge import StandingGauge
from graffiti_ray.errors import StoreError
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
from graffiti_ray.system.supervision import Supervision

BUSY_TICK_S, IDLE_TICK_S = 0.25, 0.5
HOSTS_EVERY_S = 2
LOG_EVERY_S = 30


class Supervisor:
    """Each worker has one call open, which ends when its status changes or new orders come."""

    def __init__(self, store: Store, *, started: bool, training: bool) -> None:
        self.store = store
        self._lock = claim_master(store)
        self.crew = Crew(store)
        self.supervision = Supervision(started=started)
        self.training_step: str | None = None
        self.training_error: str | None = None  # of the last training that nobody waited for
        self._started = started
        self._with_collators = training
        self._hosts, self._hosts_at = live_hosts(), time.monotonic()
        self._calls: dict[Assignment, tuple[Orders, ray.ObjectRef]] = {}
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
        errors = (self._error, *(status.error for status in self.supervision.statuses()))
        return next(filter(None, errors), None)

    def start_collators(self) -> None:
        self._with_collators, self._hosts_at = True, 0
        self.tick()

    def _run(self) -> None:
        logged_at = time.monotonic()
        while not self._ended:
            status = self._published
            idle = self._started and status and not (status.pending or status.links)
            time.sleep(IDLE_TICK_S if idle else BUSY_TICK_S)
            self.tick()
            if time.monotonic() - logged_at > LOG_EVERY_S and status:
                logged_at = time.monotonic()
                figures = len(status.hosts), len(status.workers), status.pending, status.links
                self._log.info("hosts=%d workers=%d pending=%d links=%d", *figures)
                self.store.documents.environment.forget_dead_readers()

    def _tick(self) -> None:
        try:
            self.store, self._settings_error = self.store.reloaded(), None
        except StoreError as error:  # a typo in the settings stops nothing that is running
            self._settings_error = str(error)
        planned = self.supervision.plan(self.store, self._arrange)
        self._calls = {each: call for each, call in self._calls.items() if each in planned}
        self._hear_reports()
        for assignment, orders in planned.items():
            if assignment not in self._calls or self._calls[assignment][0] is not orders:
                known = self.supervision.reports.get(assignment)
                answer = self.crew.workers[assignment].reconcile.remote(orders, known)
                self._calls[assignment] = orders, answer
        published = read_published(self.store)
        self._training_time.value = published.seconds if published else None
        self._publish_status()

    def _arrange(self, tags: list[str]) -> Collection[Assignment]:
        if time.monotonic() - self._hosts_at > HOSTS_EVERY_S:
            self._hosts, self._hosts_at = live_hosts(), time.monotonic()
        settings = self.store.settings.system
        self.crew.arrange(self._hosts, tags, settings, training=self._with_collators)
        return self.crew.workers

    def _hear_reports(self) -> None:
        callers = {answer: assignment for assignment, (_, answer) in self._calls.items()}
        ready = ray.wait(list(callers), num_returns=len(callers), timeout=0)[0] if callers else ()
        for answer in ready:
            del self._calls[assignment := callers[answer]]
            try:
                report = ray.get(answer)
            except RayActorError:
                report = None
            except RayError as error:
                report = WorkerStatus(assignment.name, assignment.host, str(root_cause(error))), 0
            self.supervision.hear(assignment, report)

    def _publish_status(self) -> None:
        pending, links = map(self.store.documents.environment.count, ("pending", "links"))
        status = SystemStatus(
            started=self._started,
            address=ray.get_runtime_context().gcs_address,
            hosts=[host.name for host in self.crew.hosts],
            workers=self.supervision.statuses(),
            pending=pending,
            links=links,
            training=self.training_step,
            error=self._settings_error or self.fault() or self.training_error,
        )
        if status != self._published:
            with suppress(OSError):  # a full disk is reported by whatever needs it
                write_json(self.store.path / STATUS_FILE, status)
                self._published = status
