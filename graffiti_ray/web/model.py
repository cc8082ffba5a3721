"""The published model, asked by many requests at once."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from graffiti_ray.errors import GraffitiError, NoModelError
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import PUBLISHED_FILE

if TYPE_CHECKING:
    from graffiti_ray.operations.tagger import Tagger

# Handing work to a thread costs more than scoring a blog post, so the event loop itself
# scores up to this much between two looks at the network.
TURN_CHARACTERS = 100_000
DOCUMENT_OVERHEAD = 1_500  # what an empty document costs, in characters

Suggestions = list[list[Suggestion]]


class Options(NamedTuple):
    k: int | None = None
    model: str | None = None
    known_only: bool = False
    explain: bool = False


class Waiting(NamedTuple):
    queries: Sequence[Query]
    options: Options
    size: int
    answer: asyncio.Future[Suggestions]


class ServedModel:
    def __init__(self, store: Store, notify: Callable[[str], None]) -> None:
        self._store = store
        self._notify = notify
        self._marker = store.model_path / PUBLISHED_FILE
        self._stamp: tuple[int, int] | None = None
        self._tagger: Tagger | None = None
        self._fault: GraffitiError = NoModelError("There is no model yet: run `graffiti train`.")
        self._loading = asyncio.Lock()
        self._waiting: list[Waiting] = []
        self._big_jobs = ThreadPoolExecutor(2, "big documents")

    async def tagger(self) -> Tagger:
        await self.refresh()
        if self._tagger is None:
            raise self._fault.with_traceback(None)
        return self._tagger

    async def tagger_if_any(self) -> Tagger | None:
        await self.refresh()
        return self._tagger

    async def refresh(self) -> None:
        """Take up a newly published model. One that cannot be read leaves the last in service."""
        if self._published_stamp() == self._stamp:
            return
        async with self._loading:
            while (stamp := self._published_stamp()) != self._stamp:
                try:
                    self._tagger = await asyncio.to_thread(self._load)
                except (GraffitiError, OSError) as error:
                    self._fault = GraffitiError(f"Cannot load the published model: {error}")
                    self._notify(str(self._fault))
                self._stamp = stamp

    async def suggest(self, queries: Sequence[Query], options: Options) -> Suggestions:
        tagger, loop = await self.tagger(), asyncio.get_running_loop()
        size = sum(map(_size, queries))
        if size > TURN_CHARACTERS or options.explain:
            job = partial(tagger.suggest_batch, queries, **options._asdict())
            threads = self._big_jobs if size > TURN_CHARACTERS else None
            return await loop.run_in_executor(threads, job)
        if not self._waiting:
            loop.call_soon(self._answer_waiting)
        waiting = Waiting(queries, options, size, loop.create_future())
        self._waiting.append(waiting)
        return await waiting.answer

    def _answer_waiting(self) -> None:
        """Requests that came while the last turn was scored share one call of the model."""
        groups: defaultdict[Options, list[Waiting]] = defaultdict(list)
        room = TURN_CHARACTERS
        while self._waiting and self._waiting[0].size <= room:
            waiting = self._waiting.pop(0)
            room -= waiting.size
            if not waiting.answer.cancelled():
                groups[waiting.options].append(waiting)
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._answer_waiting)
        for options, group in groups.items():
            self._answer(group, options)

    def _answer(self, group: list[Waiting], options: Options) -> None:
        assert self._tagger is not None
        queries = [query for waiting in group for query in waiting.queries]
        try:
            answers = iter(self._tagger.suggest_batch(queries, **options._asdict()))
        except Exception as error:
            if len(group) == 1:
                group[0].answer.set_exception(error)
            else:  # only the request at fault fails
                for waiting in group:
                    self._answer([waiting], options)
            return
        for waiting in group:
            waiting.answer.set_result([next(answers) for _ in waiting.queries])

    def _published_stamp(self) -> tuple[int, int] | None:
        try:
            status = self._marker.stat()
        except OSError:
            return self._stamp
        return status.st_ino, status.st_mtime_ns

    def _load(self) -> Tagger:
        from graffiti_ray.operations.tagger import Tagger  # numpy loads once the port is open

        tagger = Tagger.load(self._store.model_path.resolve())
        tagger.suggest("warm up")
        return tagger


def _size(query: Query) -> int:
    words = (query.text, query.title, query.url or "", *query.given)
    return DOCUMENT_OVERHEAD + sum(map(len, words))
