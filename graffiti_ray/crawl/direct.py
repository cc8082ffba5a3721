"""Fetching in this process, for commands that start no Ray."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from graffiti_ray.crawl.feed_pages import FEED_URL, FeedReader, is_feed
from graffiti_ray.crawl.fetcher import Fetcher, forwarded_to
from graffiti_ray.document import Document, Origin, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.identity import is_web_url
from graffiti_ray.net.blocking import request_once, run_to_end
from graffiti_ray.net.client import Request
from graffiti_ray.net.failure import FetchError
from graffiti_ray.net.url_parts import host_of, page_of
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.urls import has_secret, redacted

Reading = tuple[Origin, list[Document | Problem]]


def read_urls(
    urls: Sequence[str], settings: FetchSettings, sources: SourceSettings, feed_pages: int = 1
) -> list[Reading]:
    """Typed URLs: a page is one document, and a feed is its entries.

    A page that cannot be had comes without text, like a bookmark of it. A URL that looks like
    a feed's does not: it is nothing to tag, and may hold a key.
    """

    async def read_all() -> list[Reading]:
        async with Fetcher(settings) as fetcher:
            readings = (_read(fetcher, url, sources, feed_pages) for url in urls)
            return await asyncio.gather(*readings)

    return run_to_end(read_all())


def download(url: str, settings: FetchSettings) -> bytes:
    """The file at a typed URL."""
    try:
        return request_once(url, Request(_typed_host(url), typed=url), settings).body
    except FetchError as error:
        raise SourceError(f"Cannot fetch from {host_of(url)} ({error.cause}).") from error


def fill_pages(documents: Sequence[Document], settings: FetchSettings) -> list[Problem]:
    """Fetch, in place, the pages that are missing; name those that cannot be had."""
    missing: defaultdict[str, list[Document]] = defaultdict(list)
    for document in documents:
        if document.url and is_web_url(document.url) and not (document.page or document.path):
            missing[page_of(document.url)].append(document)

    async def fill(fetcher: Fetcher, url: str) -> Problem | None:
        fetched = await fetcher.page(url)
        for document in missing[url]:
            document.title, document.page = document.title or fetched.title, fetched.text
        failure = Problem(redacted(url), f"{fetched.status}: {fetched.cause}")
        return None if fetched.status == "ok" else failure

    async def fill_all() -> list[Problem | None]:
        async with Fetcher(settings) as fetcher:
            return await asyncio.gather(*(fill(fetcher, url) for url in missing))

    return [problem for problem in run_to_end(fill_all()) if problem]


def _typed_host(url: str) -> tuple[str, ...]:
    return (host,) if (host := host_of(url)) else ()


async def _read(fetcher: Fetcher, url: str, sources: SourceSettings, feed_pages: int) -> Reading:
    host = host_of(url)  # the rest of a feed's URL may be its key
    once, place, private = Origin("once", host), f"the feed on {host}", has_secret(url)
    try:
        response = await fetcher.client.request(
            url, Request(_typed_host(url), typed=url, moved=forwarded_to)
        )
        if not is_feed(response):
            page = await fetcher.read(url, response)
            return once, [Document(url, page.title, page=page.text, private=private)]
    except FetchError as error:
        if FEED_URL.search(url):
            return once, [Problem(place, error.cause)]
        return once, [Document(url, private=private)]
    items: list[Document | Problem] = []
    reader = FeedReader(fetcher.client, sources, url, _typed_host(url))
    try:
        async for feed in reader.pages(response, feed_pages):
            items += feed.documents
            items += [Problem(place + p.where, p.cause) for p in feed.problems]
    except FetchError as error:
        items.append(Problem(place, error.cause))
    return Origin("feed", host), items
