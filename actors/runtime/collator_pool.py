"""The ActorPool of Collators, made safe against members that die or hang."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

import ray
from ray.exceptions import ObjectLostError, RayActorError, RayTaskError
from ray.util import ActorPool

from actors.runtime.spawning import Handle
from graffiti_ray.errors import GraffitiError
from graffiti_ray.models.pools import SharedValueLostError
from graffiti_ray.system.placement import HEAD

MOST_FAILURES_IN_A_ROW = 4
_ANSWER_S = 5

Collators = Mapping[str, list[Handle]]  # by host
Submit = Callable[[Handle, int], ray.ObjectRef]  # sends a numbered task to a member


class CollatorPool:
    """A copy that is sent along with a task keeps the members of that moment."""

    def __init__(self, collators: Callable[[], Collators], deadline_s: float) -> None:
        self._collators = collators
        self._deadline_s = deadline_s

    def __reduce__(self) -> tuple[type, tuple[Callable[[], Collators], float]]:
        return CollatorPool, (dict(self._collators()).copy, self._deadline_s)

    @property
    def size(self) -> int:
        return len(self._members())

    def share(self, value: Any) -> Any:
        return ray.put(value)

    def map(self, function: Callable[..., Any], tasks: Sequence[tuple]) -> list[Any]:
        return self.call_each("run", [(function, *task) for task in tasks])

    coordinate = map

    def as_completed(self, function: Callable[..., Any], tasks: Sequence[tuple]) -> Iterator[Any]:
        calls = [(function, *task) for task in tasks]
        return (result for _, result in self._finish("run", calls, None))

    def on_head(self, function: Callable[..., Any], *arguments: Any) -> Any:
        [(_, result)] = self._finish("run", [(function, *arguments)], HEAD)
        return result

    def call_each(self, method: str, calls: Sequence[tuple]) -> list[Any]:
        """A Collator's method takes the call's number first, and gives it back with the result."""
        results = dict(self._finish(method, calls, None))
        return [results[number] for number in range(len(calls))]

    def attempt(self, submit: Submit, numbers: Iterable[int], host: str | None) -> Iterator[Any]:
        """Each task's result as it ends. An ActorPool forgets the tasks of members that die.

        A task is made only when a member is free for it, so few are in flight.
        """
        pool = ActorPool(self._members(host))
        for number in numbers:
            pool.submit(submit, number)
        while pool.has_next():
            try:
                yield pool.get_next_unordered(self._deadline_s)
            except RayTaskError as error:
                if isinstance(error.cause, ObjectLostError):
                    raise SharedValueLostError("A Collator's documents were lost.") from error
                if isinstance(error.cause, GraffitiError):
                    raise error.cause from error
                if not isinstance(error.cause, RayActorError):
                    raise
            except RayActorError, ObjectLostError:
                continue
            except TimeoutError:
                self._insist_on_work()

    def _finish(
        self, method: str, calls: Sequence[tuple], host: str | None
    ) -> Iterator[tuple[int, Any]]:
        """Every call's number and result, in as many attempts as that takes."""

        def submit(collator: Handle, number: int) -> ray.ObjectRef:
            return getattr(collator, method).remote(number, *calls[number])

        left, failures = set(range(len(calls))), 0
        while left:
            if failures == MOST_FAILURES_IN_A_ROW:
                raise SharedValueLostError("No Collator lives long enough to answer.")
            time.sleep(failures)
            failures += 1
            for number, result in self.attempt(submit, sorted(left), host):
                left.remove(number)
                failures = 0
                yield number, result

    def _insist_on_work(self) -> None:
        """A task may outlast the deadline, but only while some member is computing."""
        answers = [member.is_working.remote() for member in self._members()]
        ready, _ = ray.wait(answers, num_returns=len(answers), timeout=_ANSWER_S)
        for answer in ready:
            with suppress(RayActorError):
                if ray.get(answer):
                    return
        raise GraffitiError(
            f"The Collators made no progress in {self._deadline_s:.0f} s, so the last model stays"
            " in service: see `graffiti status`, look at their hosts, and try again."
        )

    def _members(self, host: str | None = None) -> list[Handle]:
        """In such an order that the first few tasks go to different hosts."""
        hosts = [members for name, members in self._collators().items() if host in (None, name)]
        return [member for row in zip_longest(*hosts) for member in row if member is not None]
