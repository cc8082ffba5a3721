"""What both APIs do, whatever the form of the request."""

import asyncio
from collections.abc import Callable, Container, Sequence
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web

from graffiti_ray.document import Document
from graffiti_ray.operations.document_index import DocumentIndex
from graffiti_ray.operations.suggesting import SuggestOptions
from graffiti_ray.progress import Notify
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.settings.serve import ServeSettings
from graffiti_ray.store.layout import Store
from graffiti_ray.store.queries import document_query
from graffiti_ray.web.commands import Commands
from graffiti_ray.web.contents import ContentReader
from graffiti_ray.web.model import ServedModel, Suggestions
from graffiti_ray.web.summary_cache import SummaryCache


class Service:
    def __init__(
        self, store: Store, settings: ServeSettings, fetching: FetchSettings | None, notify: Notify
    ) -> None:
        self.store = store
        self.settings = settings
        self.notify = notify
        self.model = ServedModel(store, notify)
        self.index = DocumentIndex(store)
        self.summary = SummaryCache(store)
        self.contents = ContentReader(store, fetching)
        self.commands = Commands(store, notify)
        # Apart, so that no kind of work waits for a slower kind.
        self._writer = ThreadPoolExecutor(1, "writer")
        self._readers = ThreadPoolExecutor(3, "reader")
        self._long_jobs = ThreadPoolExecutor(2, "long job")

    async def suggest(
        self, documents: Sequence[Document], options: SuggestOptions, public: Container[int] = ()
    ) -> Suggestions:
        """The documents' own tags count as given. `public` holds places in `documents`."""
        with self.store.documents.reading() as view:
            book = self.index.book(view)
            queries = [
                document_query(view, each, book, each.tags, public=place in public)
                for place, each in enumerate(documents)
            ]
        return await self.model.suggest(queries, options)

    async def write[Value](self, job: Callable[[], Value]) -> Value:
        return await asyncio.get_running_loop().run_in_executor(self._writer, job)

    async def read[Value](self, job: Callable[[], Value]) -> Value:
        """For work that takes a moment."""
        return await asyncio.get_running_loop().run_in_executor(self._readers, job)

    async def go_through[Value](self, job: Callable[[], Value]) -> Value:
        """For work on every document."""
        return await asyncio.get_running_loop().run_in_executor(self._long_jobs, job)

    async def close(self) -> None:
        await asyncio.gather(self.commands.close(), self.contents.close())


SERVICE = web.AppKey("service", Service)
