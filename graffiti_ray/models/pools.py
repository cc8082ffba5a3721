"""Where the heavy steps of training run. No result may depend on the pool or on its size."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from graffiti_ray.errors import GraffitiError


class SharedValueLostError(GraffitiError):
    """The process or host that held a shared value has gone."""


class Pool(Protocol):
    def share(self, value: Any) -> Any:
        """Send a large value once. A task that has the handle as an argument gets the value."""

    def map[Result](self, function: Callable[..., Result], tasks: Sequence[tuple]) -> list[Result]:
        """Call a module-level function with each tuple of arguments, on one thread each.

        Tasks start in the order given, may run twice or on another host, and get read-only
        arrays.
        """


class CollectionPool(Pool, Protocol):
    """What a whole collection needs besides. It can be an argument of its own tasks."""

    @property
    def size(self) -> int:
        """How many tasks run at once."""

    def as_completed[Result](
        self, function: Callable[..., Result], tasks: Sequence[tuple]
    ) -> Iterator[Result]:
        """Like `map`, but each result comes when it is ready."""

    def coordinate[Result](
        self, function: Callable[..., Result], tasks: Sequence[tuple]
    ) -> list[Result]:
        """Like `map`, for tasks that use this pool themselves."""

    def on_head[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call a module-level function on the host that has the model's folder."""


class InlinePool:
    """A pool of one: this process."""

    size = 1

    def share(self, value: Any) -> Any:
        return value

    def map[Result](self, function: Callable[..., Result], tasks: Sequence[tuple]) -> list[Result]:
        return list(self.as_completed(function, tasks))

    def as_completed[Result](
        self, function: Callable[..., Result], tasks: Sequence[tuple]
    ) -> Iterator[Result]:
        return (function(*task) for task in tasks)

    def coordinate[Result](
        self, function: Callable[..., Result], tasks: Sequence[tuple]
    ) -> list[Result]:
        return [function(*task) for task in tasks]

    def on_head[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        return function(*arguments)


class ProcessPool(InlinePool):
    """This machine's cores. joblib's workers do not run the main script, so it needs no guard."""

    def __init__(self, size: int) -> None:
        self.size = size

    def as_completed[Result](
        self, function: Callable[..., Result], tasks: Sequence[tuple]
    ) -> Iterator[Result]:
        """In the order of the tasks."""
        from joblib import Parallel, delayed, parallel_config

        if len(tasks) < 2:
            return super().as_completed(function, tasks)
        # joblib replaces a worker that has grown large, which loses no task.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", module="joblib")
        with parallel_config("loky", inner_max_num_threads=1):
            parallel = Parallel(self.size, return_as="generator", batch_size=1, max_nbytes=None)
        return parallel(delayed(function)(*task) for task in tasks)
