"""What both APIs do, whatever the form of the request."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from aiohttp import web

from graffiti_ray.document import Document
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.settings.serve import ServeSettings
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.layout import Store
from graffiti_ray.store.queries import document_query
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.web.commands import Commands
from graffiti_ray.web.inputs import Inputs
from graffiti_ray.web.model import Options, ServedModel, Suggestions
from graffiti_ray.web.store_cache import Collection

Result = TypeVar("Result")


class Service:
    def __init__(
        self,
        store: Store,
        settings: ServeSettings,
        fetching: FetchSettings | None,
        notify: Callable[[str], None],
    ) -> None:
        self.store = store
        self.settings = settings
        self.notify = notify
        self.model = ServedModel(store, notify)
        self.collection = Collection(store)
        self.inputs = Inputs(store, fetching)
        self.commands = Commands(store, notify)
        self._writer = ThreadPoolExecutor(1, "writer")
        self._searchers = ThreadPoolExecutor(2, "searcher")

    async def suggest(self, documents: Sequence[Document], options: Options) -> Suggestions:
        """The documents' own tags count as given."""
        with self.store.documents.reading() as view:
            book = self.collection.book(view)
            queries = [document_query(view, each, book, tuple(each.tags)) for each in documents]
        return await self.model.suggest(queries, options)

    async def write(self, change: Callable[[Edit, TagBook], Result]) -> Result:
        """All of the change is on disk on return, or none of it."""

        def commit() -> Result:
            with self.store.documents.editing() as edit:
                return change(edit, edit.book())

        return await asyncio.get_running_loop().run_in_executor(self._writer, commit)

    async def search(self, job: Callable[[], Result]) -> Result:
        """For work that grows with the collection."""
        return await asyncio.get_running_loop().run_in_executor(self._searchers, job)


SERVICE = web.AppKey("service", Service)
