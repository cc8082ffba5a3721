"""The store's model, asked by many requests at once."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import asdict

from graffiti_ray.errors import GraffitiError
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.operations.suggesting import SuggestOptions
from graffiti_ray.progress import Notify
from graffiti_ray.store.layout import Store

if TYPE_CHECKING:
    from graffiti_ray.operations.tagger import Tagger

# Handing work to a thread costs more than scoring a blog post, so the event loop itself
# scores up to this much between two looks at the network.
TURN_CHARACTERS = 100_000
DOCUMENT_OVERHEAD = 1_500  # what an empty document costs, in characters

Suggestions = list[list[Suggestion]]


class Waiting(NamedTuple):
    queries: Sequence[Query]
    options: SuggestOptions
    size: int
    answer: asyncio.Future[Suggestions]


class ServedModel:
    def __init__(self, store: Store, notify: Notify) -> None:
        self._store = store
        self._notify = notify
        self._tagger: Tagger | None = None
        self._catching_up = asyncio.Lock()
        self._waiting: list[Waiting] = []
        self._big_jobs = ThreadPoolExecutor(2, "big documents")

    async def tagger(self) -> Tagger:
        """It would catch up with the store by itself, but on the event loop."""
        if self._tagger is None or self._catching_up.locked() or self._tagger.is_behind():
            async with self._catching_up:
                if self._tagger is None:
                    self._tagger = await asyncio.to_thread(self._load)
                elif self._tagger.is_behind():
                    await asyncio.to_thread(self._tagger.refresh)
        return self._tagger

    async def tagger_if_any(self) -> Tagger | None:
        """None while there is no model, or only one that cannot be read."""
        with suppress(GraffitiError):
            return await self.tagger()
        return None

    async def suggest(self, queries: Sequence[Query], options: SuggestOptions) -> Suggestions:
        tagger, loop = await self.tagger(), asyncio.get_running_loop()
        size = sum(map(_size, queries))
        if size > TURN_CHARACTERS or options.explain:
            job = partial(tagger.suggest_batch, queries, **asdict(options))
            threads = self._big_jobs if size > TURN_CHARACTERS else None
            return await loop.run_in_executor(threads, job)
        if not self._waiting:
            loop.call_soon(self._answer_waiting)
        waiting = Waiting(queries, options, size, loop.create_future())
        self._waiting.append(waiting)
        return await waiting.answer

    def _answer_waiting(self) -> None:
        """Requests that came while the last turn was scored share one call of the model."""
        groups: defaultdict[SuggestOptions, list[Waiting]] = defaultdict(list)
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

    def _answer(self, group: list[Waiting], options: SuggestOptions) -> None:
        assert self._tagger is not None
        queries = [query for waiting in group for query in waiting.queries]
        try:
            answers = iter(self._tagger.suggest_batch(queries, **asdict(options)))
        except Exception as error:
            if len(group) == 1:
                group[0].answer.set_exception(error)
            else:  # only the request at fault fails
                for waiting in group:
                    self._answer([waiting], options)
            return
        for waiting in group:
            waiting.answer.set_result([next(answers) for _ in waiting.queries])

    def _load(self) -> Tagger:
        from graffiti_ray.operations.tagger import Tagger  # numpy loads once the port is open

        tagger = Tagger.load(self._store.path, self._notify)
        tagger.suggest("warm up")
        return tagger


def _size(query: Query) -> int:
    words = (query.text, query.title, query.url or "", *query.given)
    return DOCUMENT_OVERHEAD + sum(map(len, words))
