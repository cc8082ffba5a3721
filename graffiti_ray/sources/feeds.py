"""RSS, RDF, Atom and JSON Feed, from a file or from the web."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from msgspec import Struct

from graffiti_ray.document import Document, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.cleaning import tidy
from graffiti_ray.sources.feed_entries import json_entry, related_link, web_link, xml_entry
from graffiti_ray.sources.files import SourceFile, cut_short, declares_entities
from graffiti_ray.sources.records import RECORD_ERRORS, Item
from graffiti_ray.text.extract import decode
from graffiti_ray.text.html_limits import HtmlTooComplexError, refuse_crowded_tag

CHARACTER_REFERENCE = re.compile(rb"&#(?:[xX]([0-9a-fA-F]{1,20})|([0-9]{1,20}));")
# Far above what well-formed XML may have: a careless feed leaves its paragraphs unclosed.
MAX_DEPTH = 1000
TAG = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(/?)([\w:.-]++)([^<>]*+)>", re.S)
ENTRY_START = re.compile(rb"<(?:\w+:)?(?:item|entry)[\s>]")
ENTRY_END = re.compile(rb"</(?:\w+:)?(?:item|entry)\s*>")
FEED_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>", re.I)
CUT_SHORT = "is cut short, so its last entries are missing"


class Feed(Struct):
    documents: list[Document] = []
    problems: list[Problem] = []
    next_url: str | None = None  # of the page with older entries


def read(file: SourceFile) -> Iterator[Item]:
    body, content_type = file.read_text().encode(errors="replace"), "text/xml; charset=utf-8"
    feed = parse_feed(body, None, content_type, name=file.name, settings=file.options.settings)
    yield from feed.documents
    for problem in feed.problems:
        if problem.cause == CUT_SHORT:
            raise cut_short(file.name)
        yield problem


def parse_feed(
    body: bytes,
    url: str | None,
    content_type: str | None = None,
    *,
    name: str = "The feed",
    settings: SourceSettings | None = None,
) -> Feed:
    """Messages use `name`, never `url`: a feed's address may hold its key."""
    settings = settings or SourceSettings()
    if body[:1024].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
        return _json_feed(body, url, name, settings)
    return _xml_feed(body, url, content_type, name, settings)


def _xml_feed(
    body: bytes, url: str | None, content_type: str | None, name: str, settings: SourceSettings
) -> Feed:
    import feedparser
    from feedparser.encodings import convert_to_utf8

    try:
        # Decoded first: the checks must see what the parser will, and feedparser would take one
        # stray byte as a sign of Windows-1252.
        body = decode(body.lstrip(b" \t\r\n"), content_type).encode(errors="replace")
        body = convert_to_utf8({"content-type": "text/xml; charset=utf-8"}, body, {})
        if b"<!ENTITY" in ENTRY_START.split(body, maxsplit=1)[0]:
            raise declares_entities(name)
        _check_markup(body, name)
        cut_at = None if FEED_END.search(body) else _end_of_whole_entries(body)
        body = body[:cut_at].replace(b"<!ENTITY", b"<! ENTITY")
        parsed = feedparser.parse(
            io.BytesIO(CHARACTER_REFERENCE.sub(_valid_reference, body)),
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except HtmlTooComplexError as error:
        raise SourceError(f"{name} {error}.") from error
    except (ValueError, LookupError, OverflowError, RecursionError, AssertionError) as error:
        raise SourceError(f"{name} is too damaged to read.") from error
    if not parsed.get("version"):
        raise SourceError(f"{name} is not RSS, Atom or JSON Feed.")
    about = parsed.feed
    maker = " ".join(str(about.get(key, "")) for key in ("generator", "link", "id"))
    base = url or about.get("link")
    feed = _of_entries(parsed.entries, partial(xml_entry, base=base, maker=maker), name, settings)
    older = related_link(about, "next") or related_link(about, "prev-archive")  # RFC 5005
    feed.next_url = web_link(base, older)
    if cut_at is not None:
        feed.problems.append(Problem(name, CUT_SHORT))
    return feed


def _check_markup(body: bytes, name: str) -> None:
    """feedparser has no limits, and an XML parser would stop checking at the first flaw."""
    unclosed: list[bytes] = []
    for tag in TAG.finditer(body):
        closes, element, attributes = tag.groups()
        if closes and element in unclosed:
            while unclosed.pop() != element:
                pass
        elif element and not closes:
            refuse_crowded_tag(attributes.decode(errors="replace"))
            if not attributes.endswith(b"/") and element.lower() not in (b"br", b"hr", b"img"):
                unclosed.append(element)
            if len(unclosed) > MAX_DEPTH:
                raise SourceError(f"{name} is nested over {MAX_DEPTH:,} levels deep.")


def _end_of_whole_entries(body: bytes) -> int:
    """An entry that was begun may lack its last categories."""
    whole = max((end.end() for end in ENTRY_END.finditer(body)), default=0)
    begun = ENTRY_START.search(body, whole)
    return begun.start() if begun else len(body)


def _valid_reference(match: re.Match[bytes]) -> bytes:
    code = int(match[1], 16) if match[1] else int(match[2])
    return b"&#xFFFD;" if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else match[0]


def _json_feed(body: bytes, url: str | None, name: str, settings: SourceSettings) -> Feed:
    try:
        parsed = json.loads(body, strict=False)
    except (ValueError, RecursionError) as error:
        raise SourceError(f"{name} is not valid JSON.") from error
    if not isinstance(parsed.get("items"), list):
        raise SourceError(f"{name} is not RSS, Atom or JSON Feed.")
    feed = _of_entries(parsed["items"], partial(json_entry, base=url), name, settings)
    feed.next_url = web_link(url, str(parsed.get("next_url") or ""))
    return feed


def _of_entries(
    entries: Iterable[Any], convert: Callable[[Any], Document], name: str, settings: SourceSettings
) -> Feed:
    feed = Feed()
    for number, entry in enumerate(entries, 1):
        where = f"{name}, entry {number}"
        try:
            item = tidy(convert(entry), where, settings)
        except RECORD_ERRORS as error:
            item = Problem(where, str(error))
        if isinstance(item, Document) and any("\ufffd" in tag for tag in item.tags):
            item = Problem(where, "has bytes that are not text in its tags")
        if isinstance(item, Problem):
            feed.problems.append(item)
        else:
            feed.documents.append(item)
    return feed
