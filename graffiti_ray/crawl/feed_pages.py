"""Downloading a feed: finding it from a site's page, and going back through its older pages."""

import asyncio
import re
from collections.abc import AsyncIterator, Collection
from contextlib import suppress

from msgspec import Struct
from yarl import URL

from graffiti_ray.crawl.slugs import names_tag
from graffiti_ray.errors import SourceError
from graffiti_ray.identity import digest, document_key
from graffiti_ray.net.client import Client, Request, Response
from graffiti_ray.net.failure import FetchError
from graffiti_ray.net.links import exact_url, with_parameter
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.feeds import Feed, parse_feed
from graffiti_ray.text.extract import parse_html
from graffiti_ray.text.html_limits import HtmlTooComplexError
from graffiti_ray.text.tag_lists import select
from graffiti_ray.urls import has_secret

FEED_START = re.compile(rb"<(\w+:)?(rss|feed|RDF)[\s>]|<!ENTITY|jsonfeed\.org")
HTML_START = re.compile(rb"<(!doctype html|html|head|body)[\s>]", re.I)
FEED_TYPES = ("rss+xml", "atom+xml", "feed+json", "rdf+xml")
FEED_LINKS = ", ".join(f'link[rel~=alternate][type*="{kind}"][href]' for kind in FEED_TYPES)
WORDPRESS_URL = re.compile(r"/feed(/(rss2?|atom))?/?$|[?&]feed=")
WORDPRESS_BODY = re.compile(rb"<generator[^<]{0,100}wordpress", re.I)
NUMBERED_HOSTS = ("dev.to", "b.hatena.ne.jp")
KEYED_FEED = r"/feeds/[0-9a-f]{40}/|/secret:"  # linkding's and Pinboard's private feeds
FEED_URL = re.compile(rf"{KEYED_FEED}|^[^?#]*[^/][/.](feed|rss2?|atom|rdf|xml)/?(\?|$)", re.I)


class FeedReader(Struct):
    client: Client
    settings: SourceSettings
    typed: str  # the URL that the user gave
    allow_hosts: tuple[str, ...] = ()

    async def first_page(
        self, url: str, tag: str | None, headers: dict[str, str]
    ) -> tuple[Response, str | None]:
        """The feed at `url`; or the one that a site's page there points to, and its URL."""
        response = await self._get(url, headers)
        if response.status != 304 and is_html(response):
            found = _choose(await asyncio.to_thread(_offered_feeds, response), response.url, tag)
            return await self._get(found), str(found)
        # Sites send a tag that they do not know to their main feed, all of which would get it.
        if tag and names_tag(url, tag) and not names_tag(str(response.url), tag):
            raise FetchError("redirects to a feed that does not name the tag")
        return response, None

    async def pages(
        self, response: Response, limit: int, known: Collection[bytes] = ()
    ) -> AsyncIterator[Feed]:
        """From this page back, until one ends with a `known` entry or brings nothing new."""
        first, seen = response.url, set[bytes]()
        private = has_secret(self.typed) or has_secret(str(first))  # a redirect may drop the key
        numbered, visited = _page_parameter(response), {str(first)}
        feed = await self._parse(response)
        for number in range(2, limit + 2):
            keys = entry_keys(feed)
            is_linked = bool(feed.next_url and feed.next_url not in visited)
            # The newest archive may only repeat the current page, and still lead further back.
            if seen and seen.issuperset(keys) and not (is_linked and number == 3):
                return
            seen.update(keys)
            for document in feed.documents:
                document.private |= private
            yield feed
            # Not any known entry: a pinned post stays on top for years.
            if number > limit or (keys[-1] in known if keys else not is_linked):
                return
            if feed.next_url and is_linked:
                visited.add(feed.next_url)
                older, numbered = await self._older(_with_login(feed.next_url, first)), None
            elif numbered:
                older = await self._older(with_parameter(first, numbered, number))
            else:
                return
            if older is None:
                return
            feed = older

    async def _get(self, url: str | URL, headers: dict[str, str] | None = None) -> Response:
        return await self.client.request(url, Request(self.allow_hosts, headers or {}, self.typed))

    async def _older(self, url: str | URL) -> Feed | None:
        try:
            response = await self._get(url)
        except FetchError as error:
            past_the_end = 300 <= error.http_status < 500 and error.http_status != 429
            if past_the_end or error.status == "skipped":
                return None
            raise
        return None if is_html(response) else await self._parse(response)

    async def _parse(self, response: Response) -> Feed:
        arguments = response.body, str(response.url.with_user(None)), response.content_type
        try:
            return await asyncio.to_thread(parse_feed, *arguments, name="", settings=self.settings)
        except SourceError as error:
            raise FetchError(f"unreadable feed: it {str(error).strip(' .')}") from error


def entry_keys(feed: Feed) -> list[bytes]:
    return [digest(document_key(entry) + entry.source_id)[:8] for entry in feed.documents]


def is_feed(response: Response) -> bool:
    """By its content: servers call feeds anything, even text/html."""
    start = _start(response)
    feed, html = FEED_START.search(start), HTML_START.search(start)
    return bool(feed and (not html or feed.start() < html.start()))


def is_html(response: Response) -> bool:
    said = "html" in response.content_type or HTML_START.search(_start(response))
    return bool(said) and not is_feed(response)


def _with_login(url: str, first: URL) -> str | URL:
    """Older pages on the same server need the same login."""
    with suppress(ValueError):
        if first.user and (older := exact_url(url)).origin() == first.origin():
            return older.with_user(first.user).with_password(first.password)
    return url


def _start(response: Response) -> bytes:
    return response.body[:8192].replace(b"\0", b"")  # also for UTF-16


def _offered_feeds(response: Response) -> list[URL]:
    try:
        head = parse_html(response.body, response.content_type).head
    except HtmlTooComplexError as error:
        raise FetchError(f"too complex: it {error}") from error
    found = []
    for link in () if head is None else select(head, FEED_LINKS):
        with suppress(ValueError):
            found.append(exact_url(link.getattr("href") or "", response.url))
    return found


def _choose(found: list[URL], page: URL, tag: str | None) -> URL:
    # A tag's or a section's page also offers the whole site's feed, and first.
    own = [url for url in found if url.path.startswith(page.path)]
    if tag and names_tag(str(page), tag):
        found = own = [url for url in found if names_tag(str(url), tag)]
    for url in (*own, *found):
        if "/comments/" not in url.path:
            return url
    raise FetchError(f"no feed: it is a web page that names none{' for this tag' if tag else ''}")


def _page_parameter(response: Response) -> str | None:
    """For sites that have older pages and do not link to them."""
    if response.url.host in NUMBERED_HOSTS:
        return "page"
    wordpress = WORDPRESS_URL.search(str(response.url)) or WORDPRESS_BODY.search(_start(response))
    return "paged" if wordpress else None
