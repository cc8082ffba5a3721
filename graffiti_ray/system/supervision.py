"""What each worker should be doing, from what the store says and what commands wait for."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from graffiti_ray.store.follows import count_stops, is_paused, read_follows
from graffiti_ray.store.layout import Store
from graffiti_ray.store.orders import Orders
from graffiti_ray.store.published import read_published
from graffiti_ray.store.running import Report, WorkerStatus
from graffiti_ray.system.placement import Assignment

Arrange = Callable[[list[str]], Collection[Assignment]]  # places workers for the followed tags


class Supervision:
    """One thread at a time plans and hears; others may look."""

    def __init__(self, *, started: bool) -> None:
        self.crawling: frozenset[str] = frozenset()
        self.reports: dict[Assignment, Report] = {}
        self.requested_at = 0.0  # when a worker was last heard to have made a request
        self._started = started
        self._orders: dict[Assignment, Orders] = {}
        self._stops = 0
        self._fetchers: list[int] = []  # for each command that waits for pages, the stops before it
        self._rounds: dict[int, list[str] | None] = {}  # of `start --once`, with their tags
        self._round = 0

    def plan(self, store: Store, arrange: Arrange) -> dict[Assignment, Orders]:
        """Orders that say the same as before are the very same object."""
        rounds = list(self._rounds.values())
        with store.documents.reading() as view:
            follows = read_follows(view) if self._started or rounds else {}
            paused, self._stops = is_paused(view), count_stops(view)
            pending, links = view.count("pending"), view.count("links")
        self.crawling = frozenset(
            tag
            for tag, follow in follows.items()
            if not follow.stopped
            and (self._started or any(tags is None or tag in tags for tags in rounds))
        )
        assignments, published, planned = arrange(list(follows)), read_published(store), {}
        for number, assignment in enumerate(assignments):
            orders = Orders(
                issued=time.monotonic_ns(),
                settings=store.settings,
                worker=number,
                workers=len(assignments),
                follows={tag: follows[tag] for tag in assignment.tags},
                crawling=self.crawling,
                polling=self._started,
                round=self._round if rounds else 0,
                fetching=self._stops in self._fetchers or (self._started and not paused),
                pending=pending > 0,
                links=links > 0,
                model_version=published.version if published else 0,
            )
            last = self._orders.get(assignment, orders)
            planned[assignment] = last if replace(orders, issued=last.issued) == last else orders
        self._orders = planned
        self.reports = {each: report for each, report in self.reports.items() if each in planned}
        return planned

    def hear(self, assignment: Assignment, report: Report | None) -> None:
        """None from a worker that is restarting."""
        reports = dict(self.reports)
        last = reports.pop(assignment, None)
        if report:
            reports[assignment] = report
            if report[1] != (last[1] if last else 0):
                self.requested_at = time.monotonic()
        self.reports = reports

    def statuses(self) -> list[WorkerStatus]:
        reports = self.reports
        return [reports[assignment][0] for assignment in self._orders if assignment in reports]

    @contextmanager
    def fetching(self, store: Store) -> Iterator[Callable[[], bool]]:
        """Fetches the links of no followed tag. Yields whether `stop` has ended that."""
        with store.documents.reading() as view:
            stops = count_stops(view)
        self._fetchers.append(stops)
        try:
            yield lambda: self._stops > stops
        finally:
            self._fetchers.remove(stops)

    @contextmanager
    def polling_round(self, tags: list[str] | None) -> Iterator[Callable[[], int]]:
        """Yields a count of the tags that it has yet to poll."""
        self._round = round = time.time_ns()
        self._rounds[round] = tags

        def unfinished() -> int:
            polled = {
                t for status in self.statuses() for t, at in status.tags.items() if at >= round
            }
            return len(self.crawling - polled)

        try:
            yield unfinished
        finally:
            del self._rounds[round]
