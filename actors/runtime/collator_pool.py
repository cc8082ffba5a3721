"""The ActorPool of Collators, made safe against members that die."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import ray
from ray.exceptions import ObjectLostError, RayActorError
from ray.util import ActorPool

from actors.runtime.spawning import Handle
from graffiti_ray.errors import GraffitiError

LOST = (RayActorError, ObjectLostError)
MOST_FAILURES_IN_A_ROW = 20


def _numbered(number: int, function: Callable[..., Any], *arguments: object) -> tuple[int, Any]:
    return number, function(*arguments)


class CollatorPool:
    def __init__(self, members: Callable[[], list[Handle]]) -> None:
        self._members = members

    def share(self, value: Any) -> Any:
        return ray.put(value)

    def map(self, function: Callable[..., Any], tasks: Sequence[tuple]) -> list[Any]:
        def submit(collator: Handle, number: int) -> Any:
            return collator.run.remote(_numbered, number, function, *tasks[number])

        results: dict[int, Any] = {}
        failures = 0
        # An ActorPool forgets the tasks of a member that died, so go on until all have answered.
        while len(results) < len(tasks):
            if failures >= MOST_FAILURES_IN_A_ROW:
                raise GraffitiError(
                    "The Collators keep dying, most likely for lack of memory: free some, or set"
                    " `collators = 1` under [system], and train again."
                )
            time.sleep(min(failures, 3))
            failures += 1
            pool = ActorPool(self._members())
            for number in range(len(tasks)):
                if number not in results:
                    pool.submit(submit, number)
            while pool.has_next():
                try:
                    number, results[number] = pool.get_next_unordered()
                    failures = 0
                except LOST:
                    continue
        return [results[number] for number in range(len(tasks))]
