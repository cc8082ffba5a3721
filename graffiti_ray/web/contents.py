"""From what a request says of a document to the document."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from graffiti_ray.document import Document
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import is_web_url
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.store.layout import Store
from graffiti_ray.web.messages import Content
from graffiti_ray.web.refusals import Refusal, overloaded

if TYPE_CHECKING:
    from graffiti_ray.crawl.fetcher import Fetcher

MAX_FETCHES = 32  # of all requests together: slow sites must leave room for other work
MAX_CHARACTERS = 100_000_000  # of the stored texts that a short request can name


class ReadContent(NamedTuple):
    document: Document
    problem: str | None = None  # why its page could not be read


class ContentReader:
    def __init__(self, store: Store, settings: FetchSettings | None) -> None:
        """Without `settings`, nothing is fetched."""
        self._store = store
        self._settings = settings
        self._fetcher: Fetcher | None = None
        self._opening = asyncio.Lock()
        self._cleanup = AsyncExitStack()
        self._fetches = 0

    async def read(
        self, contents: Sequence[Content], *, stored_texts: bool = True, typed: bool = False
    ) -> list[ReadContent]:
        """Without `stored_texts`, the URL of a stored document is left as it is.

        A link that acts or holds a secret is requested only if a person `typed` it.
        """
        results: list[ReadContent] = []
        missing, characters = [], 0
        for content in contents:
            document = await _described(content)
            if document.url and not (content.text or content.html):
                stored = self._fill_from_store(document, with_text=stored_texts)
                if not document.page and (stored_texts or not stored):
                    missing.append(len(results))
            results.append(ReadContent(document))
            characters += len(document.page)
            if characters > MAX_CHARACTERS:
                raise UsageError(f"These hold over {MAX_CHARACTERS:,} characters: ask for fewer.")
        if len(missing) > MAX_FETCHES and self._settings:
            raise UsageError(f"One request fetches {MAX_FETCHES} pages at most: send fewer URLs.")
        if missing:
            fetched = await self._fetch_all([results[index].document for index in missing], typed)
            for index, result in zip(missing, fetched, strict=True):
                results[index] = result
        return results

    async def close(self) -> None:
        await self._cleanup.aclose()

    def _fill_from_store(self, document: Document, with_text: bool) -> bool:
        with self._store.documents.reading() as view:
            record = view.twin(document)
            if record is None or record.state != "live":
                return False
            document.title = document.title or record.title
            document.page = view.document(record).text if with_text else ""
            return True

    async def _fetch_all(self, documents: list[Document], typed: bool) -> list[ReadContent]:
        if self._settings is None:
            return [
                ReadContent(document, "the server runs with --no-fetch") for document in documents
            ]
        if self._fetches + len(documents) > MAX_FETCHES:
            raise overloaded("pages to fetch")
        self._fetches += len(documents)
        try:
            fetcher = await self._open_fetcher(self._settings)
            return await asyncio.gather(
                *(_fetch(fetcher, document, typed) for document in documents)
            )
        finally:
            self._fetches -= len(documents)

    async def _open_fetcher(self, settings: FetchSettings) -> Fetcher:
        async with self._opening:
            if self._fetcher is None:
                fetcher = await asyncio.to_thread(_new_fetcher, settings)
                self._fetcher = await self._cleanup.enter_async_context(fetcher)
        return self._fetcher


def require_content(content: Content) -> None:
    parts = content.url or "", content.title, content.text, content.html
    if not any(map(str.strip, parts)):
        raise UsageError("Describe the document with `text`, `html`, `url` or `title`.")


def require_readable(read: ReadContent) -> None:
    if read.problem and not read.document.title:
        raise Refusal(422, f"Cannot read that page ({read.problem}): give its text instead.")


async def _described(content: Content) -> Document:
    url = (content.url or "").strip() or None
    if not content.html:
        return Document(url, content.title, page=content.text, private=bool(content.private))
    if content.text:
        raise UsageError("Send `text` or `html`, not both.")
    extracted = await asyncio.to_thread(_extract, content.html, url)
    return replace(extracted, title=content.title or extracted.title, private=bool(content.private))


async def _fetch(fetcher: Fetcher, document: Document, typed: bool) -> ReadContent:
    if document.url is None or not is_web_url(document.url):
        return ReadContent(document, "only http and https URLs are fetched")
    fetched = await fetcher.page(document.url, typed=typed)
    if fetched.status != "ok":
        return ReadContent(document, fetched.cause)
    return ReadContent(replace(document, title=document.title or fetched.title, page=fetched.text))


# These two import late and off the event loop: most servers never need an HTML parser.
def _extract(html: str, url: str | None) -> Document:
    from graffiti_ray.text.extract import extract_page
    from graffiti_ray.text.html_limits import HtmlTooComplexError

    try:
        page = extract_page(html)
    except HtmlTooComplexError as error:
        raise UsageError(f"The HTML {error}.") from error
    return Document(url, page.title, page=page.text)


def _new_fetcher(settings: FetchSettings) -> Fetcher:
    from graffiti_ray.crawl.fetcher import Fetcher

    return Fetcher(settings)
