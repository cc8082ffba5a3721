"""RSS, RDF, Atom and JSON Feed, from a file or from the web."""

import io
import json
import re
import time
from collections.abc import Iterator
from html import unescape
from typing import Any
from urllib.parse import urljoin

from msgspec import Struct

from graffiti_ray.document import Document, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.identity import is_web_url
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.cleaning import one_line, tidy
from graffiti_ray.sources.dates import date_or_none
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import BadRecordError, Item, tags_of, text_of
from graffiti_ray.text.extract import fragment_text

# Without a content element, the summary is the whole post or an excerpt. Excerpts are short.
LONGEST_EXCERPT = 1200
WHOLE_POST_FEEDS = re.compile(r"\bMastodon\b|stackoverflow\.com|stackexchange\.com|dev\.to\b")
SPACE_SEPARATED_FEEDS = re.compile(r"pinboard\.in|del\.icio\.us|delicious\.com")
CHARACTER_REFERENCE = re.compile(rb"&#(?:[xX]([0-9a-fA-F]{1,20})|([0-9]{1,20}));")
# Far above what well-formed XML may have: a careless feed leaves its paragraphs unclosed.
MAX_DEPTH = 1000
TAG = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    rb"|<(/?)(?!(?:br|hr|img)\b)([\w:.-]++)[^<>]*+(?<!/)>",
    re.S | re.I,
)


class Feed(Struct):
    documents: list[Document] = []
    problems: list[Problem] = []
    next_url: str | None = None

    def keep(self, item: Document | Problem) -> None:
        if isinstance(item, Problem):
            self.problems.append(item)
        else:
            self.documents.append(item)


def read(file: SourceFile) -> Iterator[Item]:
    # A feed that was saved again may no longer be in the encoding that it declares.
    body, content_type = file.read_text().encode(errors="replace"), "text/xml; charset=utf-8"
    feed = parse_feed(body, None, content_type, name=file.name, settings=file.options.settings)
    yield from feed.documents
    yield from feed.problems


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

    # Decoded first, so that the search for entities sees what the parser will.
    headers = {"content-type": content_type} if "charset" in (content_type or "") else {}
    try:
        body = convert_to_utf8(headers, body.lstrip(b" \t\r\n"), {})
        if b"<!ENTITY" in re.split(rb"<(?:item|entry)[\s>]", body, maxsplit=1)[0]:
            raise SourceError(f"{name} declares XML entities, which can exhaust memory.")
        _refuse_deep_nesting(body, name)
        body = CHARACTER_REFERENCE.sub(_valid_reference, body.replace(b"<!ENTITY", b"<! ENTITY"))
        parsed = feedparser.parse(
            io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False
        )
    except (ValueError, LookupError, OverflowError, RecursionError, AssertionError) as error:
        raise SourceError(f"{name} is too damaged to read.") from error
    if not parsed.get("version"):
        raise SourceError(f"{name} is not RSS, Atom or JSON Feed.")
    about = parsed.feed
    maker = " ".join(str(about.get(key, "")) for key in ("generator", "link", "id"))
    base = url or about.get("link")
    feed = Feed(next_url=_web_link(base, _link(about, "next")))
    for number, entry in enumerate(parsed.entries, 1):
        feed.keep(tidy(_entry(entry, base, maker), f"{name}, entry {number}", settings))
    if not re.search(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>", body, re.I):
        feed.keep(Problem(name, "is cut short, so its last entries are missing"))
    return feed


def _refuse_deep_nesting(body: bytes, name: str) -> None:
    """feedparser has no limit, and an XML parser would stop counting at the first flaw."""
    unclosed: list[bytes] = []
    for tag in TAG.finditer(body):
        closes, element = tag.groups()
        if closes and element in unclosed:
            while unclosed.pop() != element:
                pass
        elif element and not closes:
            unclosed.append(element)
            if len(unclosed) > MAX_DEPTH:
                raise SourceError(f"{name} is nested over {MAX_DEPTH:,} levels deep.")


def _valid_reference(match: re.Match[bytes]) -> bytes:
    code = int(match[1], 16) if match[1] else int(match[2])
    return b"&#xFFFD;" if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else match[0]


def _link(element: Any, relation: str) -> str | None:
    links = element.get("links", [])
    return next((link.get("href") for link in links if link.get("rel") == relation), None)


def _web_link(base: str | None, link: str | None) -> str | None:
    if not link or is_web_url(link):
        return link and link.strip()
    try:
        link = urljoin(base or "", link.strip())
    except ValueError:
        return None
    return link if is_web_url(link) else None


def _plain(detail: Any) -> str:
    value = detail.get("value", "") if detail else ""
    return fragment_text(value) if value and "html" in detail.get("type", "") else value.strip()


def _title(detail: Any) -> str:
    """RSS cannot say whether "a <b> tag" is markup, and in titles it seldom is."""
    value = detail.get("value", "") if detail else ""
    return one_line(_plain(detail) if "</" in value else unescape(value))


def _entry(entry: Any, base: str | None, maker: str) -> Document:
    tags = []
    for tag in entry.get("tags", []):
        term, label = unescape(tag.get("term") or ""), unescape(tag.get("label") or "")
        if not term.startswith("http://schemas.google.com/"):  # Blogger's kind of entry
            tags.append(label or term)
    if SPACE_SEPARATED_FEEDS.search(maker):
        tags = " ".join(tags).split()
    summary = _plain(entry.get("summary_detail"))
    page = max((_plain(content) for content in entry.get("content", [])), key=len, default="")
    if "b.hatena.ne.jp" in maker:  # its content is the excerpt again, with buttons
        page = ""
    elif not page and (len(summary) > LONGEST_EXCERPT or WHOLE_POST_FEEDS.search(maker)):
        page = summary
    link = entry.get("feedburner_origlink") or _link(entry, "alternate")
    if not link and is_web_url(entry.get("id")):
        link = entry["id"]
    moment = dict.get(entry, "published_parsed") or dict.get(entry, "updated_parsed")
    return Document(
        url=_web_link(base, link),
        title=_title(entry.get("title_detail")),
        description=_unless_repeated(summary, page),
        page=page,
        tags=tags,
        date=date_or_none(moment and time.strftime("%Y-%m-%dT%H:%M:%SZ", moment)),
    )


def _unless_repeated(summary: str, page: str) -> str:
    """Most summaries are the first words of the post."""
    opening = one_line(summary).removesuffix("[…]").rstrip(" .…")[:60]
    return "" if page and opening in one_line(page[:2000]) else summary


def _json_feed(body: bytes, url: str | None, name: str, settings: SourceSettings) -> Feed:
    try:
        parsed = json.loads(body, strict=False)
    except (ValueError, RecursionError) as error:
        raise SourceError(f"{name} is not valid JSON.") from error
    if not isinstance(parsed.get("items"), list):
        raise SourceError(f"{name} is not RSS, Atom or JSON Feed.")
    feed = Feed(next_url=_web_link(url, str(parsed.get("next_url") or "")))
    for number, item in enumerate(parsed["items"], 1):
        where = f"{name}, entry {number}"
        try:
            feed.keep(tidy(_json_entry(item, url), where, settings))
        except BadRecordError as error:
            feed.keep(Problem(where, str(error)))
    return feed


def _json_entry(item: object, base: str | None) -> Document:
    if not isinstance(item, dict):
        raise BadRecordError("is not a JSON object")
    page = text_of(item, "content_text") or fragment_text(text_of(item, "content_html"))
    return Document(
        url=_web_link(base, text_of(item, "url", "external_url"))
        or _web_link(None, text_of(item, "id")),
        title=one_line(text_of(item, "title")),
        description=_unless_repeated(text_of(item, "summary"), page),
        page=page,
        tags=tags_of(item.get("tags")),
        date=date_or_none(text_of(item, "date_published", "date_modified")),
    )
