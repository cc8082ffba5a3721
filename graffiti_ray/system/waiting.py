"""Waiting for the workers, for as long as they get somewhere."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from graffiti_ray.errors import GraffitiError
from graffiti_ray.progress import Progress

FAULT_PATIENCE_S = 3  # a worker may get over a fault by itself


@dataclass
class Waiter:
    deadline_s: Callable[[], float]
    fault: Callable[[], str | None]  # why a worker cannot go on
    progress: Progress
    # Work that lowers no count: with a Crawl-delay, the feeds of one site take turns, and none
    # may be read to its end for an hour.
    active_at: Callable[[], float] = lambda: 0

    def until_none(self, step: str, count_left: Callable[[], int]) -> None:
        """Raises if the count stands still for too long, or while a worker says why."""
        most, last, moved_at = 0, None, time.monotonic()
        while True:
            counting_from = time.monotonic()
            if not (left := count_left()):
                return
            now, most = time.monotonic(), max(most, left)
            if left != last:
                last, moved_at = left, now
            self.progress(step, 1 - left / most)
            if now - moved_at > FAULT_PATIENCE_S and (error := self.fault()):
                raise GraffitiError(error)
            if now - max(moved_at, self.active_at()) > (deadline_s := self.deadline_s()):
                raise GraffitiError(
                    f"{step} made no progress in {deadline_s:.0f} s: see `graffiti status`, then"
                    " run the command again, which goes on where this one stopped."
                )
            time.sleep(min(0.5, max(0.02, 5 * (now - counting_from))))
