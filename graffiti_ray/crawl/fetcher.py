"""From a URL to the text of its page, or to the reason why there is none."""

import asyncio
import re
from html import unescape
from typing import Self

from msgspec import Struct
from yarl import URL

from graffiti_ray.crawl.english import NOT_ENGLISH, is_english_domain, is_english_header
from graffiti_ray.crawl.pdf import PdfReader
from graffiti_ray.identity import url_key
from graffiti_ray.net.client import Client, Request, Response
from graffiti_ray.net.failure import FetchError, Status
from graffiti_ray.net.sites import Sites
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.text.extract import Page, decode, extract_page, tidy
from graffiti_ray.text.html_limits import HtmlTooComplexError
from graffiti_ray.text.junk import junk_reason

HTML = ("text/html", "application/xhtml+xml")
PLAIN = ("text/plain", "text/markdown", "text/x-markdown")
UNKNOWN = ("", "application/octet-stream", "binary/octet-stream")
READABLE = (*HTML, *PLAIN, *UNKNOWN, "application/pdf", "application/x-pdf")
GONE = ("soft 404", "parked domain")  # the other kinds of junk hide a page that is there
SLOW_TO_PARSE = 1_000_000  # bytes
LONGEST_FORWARDING_PAGE = 4096
REFRESH = re.compile(
    rb"""<meta(?=[^<>]*http-equiv=["']?refresh)[^<>]*content=["']?\d\s*;\s*url=["']?([^"'<>]+)""",
    re.I,
)
HOME_PATH = re.compile(r"(/[a-z]{2}([-_][a-z]{2})?)?(/(index|home|default)(\.\w+)?)?/?", re.I)
SHORT_LINK_PATH = re.compile(r"/\w{1,12}")


class Fetched(Struct, frozen=True):
    status: Status
    cause: str = ""
    title: str = ""
    text: str = ""


class Fetcher:
    def __init__(self, settings: FetchSettings, sites: Sites | None = None) -> None:
        self.client = Client(settings, sites)
        self._settings = settings
        self._pdf = PdfReader(settings)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.client.close()

    async def page(
        self, url: str, allow_hosts: tuple[str, ...] = (), *, typed: bool = False
    ) -> Fetched:
        """A `typed` link is requested even if it acts or holds a secret."""
        try:
            if self._settings.english_only and not is_english_domain(url):
                raise FetchError(NOT_ENGLISH, "skipped")
            request = Request(
                allow_hosts, typed=url if typed else "", vet=self._vet, moved=forwarded_to
            )
            page = await self.read(url, await self.client.request(url, request))
        except FetchError as error:
            return Fetched(error.status, error.cause)
        return Fetched("ok", title=page.title, text=page.text)

    async def read(self, url: str, response: Response) -> Page:
        """The page in the response to `url`. Raises FetchError if it holds something else."""
        self._vet(response)
        if _sent_home(URL(url.strip()), response.url):
            raise FetchError("redirects to a home page")
        if response.body.startswith(b"%PDF-") or "pdf" in media_type(response):
            page = await self._pdf.read(response.body)
        elif len(response.body) > SLOW_TO_PARSE:
            page = await asyncio.to_thread(_read_text, response)
        else:
            page = _read_text(response)
        if junk := junk_reason(page.title, page.text):
            raise FetchError(junk, "dead" if junk in GONE else "skipped")
        if not page.title and not page.text:
            raise FetchError("no text", "skipped")
        return page

    def _vet(self, response: Response) -> None:
        if media_type(response) not in READABLE:
            raise _unsupported(response)
        language = response.headers.get("Content-Language", "")
        if self._settings.english_only and not is_english_header(language):
            raise FetchError(NOT_ENGLISH, "skipped")


def media_type(response: Response) -> str:
    return response.content_type.partition(";")[0].strip().lower()


def forwarded_to(response: Response) -> str | None:
    """Static sites have no other way to redirect than a page with a refresh."""
    if len(response.body) > LONGEST_FORWARDING_PAGE or b"<noscript" in response.body:
        return None
    match = REFRESH.search(response.body) if media_type(response) in HTML else None
    return unescape(match[1].decode(errors="replace")).strip() if match else None


def _unsupported(response: Response) -> FetchError:
    name = re.sub(r"[^\w/.+-]", "", media_type(response), flags=re.ASCII)[:60]
    return FetchError(f"unsupported type: {name or 'not stated'}", "skipped")


def _read_text(response: Response) -> Page:
    if media_type(response) in PLAIN:
        return Page("", tidy(decode(response.body, response.content_type)))
    if media_type(response) in UNKNOWN and b"<html" not in response.body[:1024].lower():
        raise _unsupported(response)
    try:
        return extract_page(response.body, content_type=response.content_type)
    except HtmlTooComplexError as error:
        raise FetchError(f"too complex: it {error}", "skipped") from error


def _sent_home(asked: URL, final: URL) -> bool:
    def is_home(url: URL) -> bool:
        return bool(HOME_PATH.fullmatch(url.path)) and "?" not in url_key(str(url))

    if not is_home(final) or is_home(asked) or asked.path.rstrip("/") == final.path.rstrip("/"):
        return is_home(final) and "p" in asked.query  # WordPress, for a post that it has lost
    # A short link, or an article that got a domain of its own, means that home page.
    elsewhere = (asked.host or "").removeprefix("www.") != (final.host or "").removeprefix("www.")
    return not (elsewhere and SHORT_LINK_PATH.fullmatch(asked.path.rstrip("/")))
