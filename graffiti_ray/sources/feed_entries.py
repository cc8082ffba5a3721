"""One entry of a feed, as feedparser or JSON Feed gives it, to a document."""

import re
import time
from html import unescape
from typing import Any
from urllib.parse import urljoin

from graffiti_ray.document import Document
from graffiti_ray.identity import is_web_url, url_key
from graffiti_ray.sources.bookmarks import SHAARLI_NOTE
from graffiti_ray.sources.cleaning import one_line
from graffiti_ray.sources.dates import date_or_none
from graffiti_ray.sources.records import BadRecordError, tags_of, text_of
from graffiti_ray.text.extract import fragment_text

# Without a content element, the summary is the whole post or an excerpt. Excerpts are short.
LONGEST_EXCERPT = 1200
WHOLE_POST_FEEDS = re.compile(r"\bMastodon\b|stackoverflow\.com|stackexchange\.com|dev\.to\b")
SPACE_SEPARATED_FEEDS = re.compile(r"pinboard\.in|del\.icio\.us|delicious\.com")
# Shaarli ends each note with a link to itself, or to the page if the entry links to Shaarli.
SHAARLI_FOOTER = re.compile(
    r"""(?:&#8212;|&mdash;|—|\() ?<a href=["']([^"'<>]*)["'][^<>]*>[^<>]*</a>\)?\s*\Z"""
)


def xml_entry(entry: Any, base: str | None, maker: str) -> Document:
    """`maker` is what the feed says of its generator and its site."""
    link = entry.get("feedburner_origlink") or related_link(entry, "alternate")
    if not link and is_web_url(entry.get("id")):
        link = entry["id"]
    if "shaarli" in maker.lower() or "/shaare/" in entry.get("id", ""):
        link, summary, page = _shaare(entry, link)
    else:
        summary, page = _summary_and_page(entry, maker)
    moment = dict.get(entry, "published_parsed") or dict.get(entry, "updated_parsed")
    url = web_link(base, link)
    return Document(
        url=url,
        title=_title(entry.get("title_detail")),
        description=_unless_repeated(summary, page),
        page=page,
        tags=_categories(entry, maker),
        date=date_or_none(moment and time.strftime("%Y-%m-%dT%H:%M:%SZ", moment)),
        source_id=_own_id(entry.get("id", ""), url),
    )


def json_entry(item: object, base: str | None) -> Document:
    if not isinstance(item, dict):
        raise BadRecordError("is not a JSON object")
    page = text_of(item, "content_text") or fragment_text(text_of(item, "content_html"))
    id = text_of(item, "id")
    url = web_link(base, text_of(item, "url", "external_url")) or web_link(None, id)
    return Document(
        url=url,
        title=one_line(text_of(item, "title")),
        description=_unless_repeated(text_of(item, "summary"), page),
        page=page,
        tags=tags_of(item.get("tags")),
        date=date_or_none(text_of(item, "date_published", "date_modified")),
        source_id=_own_id(id, url),
    )


def related_link(element: Any, relation: str) -> str | None:
    links = element.get("links", [])
    return next((link.get("href") for link in links if link.get("rel") == relation), None)


def web_link(base: str | None, link: str | None) -> str | None:
    if not link or is_web_url(link):
        return link and link.strip()
    try:
        link = urljoin(base or "", link.strip())
    except ValueError:
        return None
    return link if is_web_url(link) else None


def _own_id(guid: str, url: str | None) -> str:
    """Empty where it says no more than the link. Like a link, it may carry a session's ID."""
    return "" if url_key(guid) == url_key(url or "") else url_key(guid)


def _categories(entry: Any, maker: str) -> list[str]:
    tags = []
    for tag in entry.get("tags", []):
        term, label = unescape(tag.get("term") or ""), unescape(tag.get("label") or "")
        if not term.startswith("http://schemas.google.com/"):  # Blogger's kind of entry
            tags.append(label or term)
    return " ".join(tags).split() if SPACE_SEPARATED_FEEDS.search(maker) else tags


def _summary_and_page(entry: Any, maker: str) -> tuple[str, str]:
    summary = _plain(entry.get("summary_detail"))
    if "b.hatena.ne.jp" in maker:  # its content is the excerpt again, with buttons
        return summary, ""
    page = max((_plain(content) for content in entry.get("content", [])), key=len, default="")
    is_whole = len(summary) > LONGEST_EXCERPT or WHOLE_POST_FEEDS.search(maker)
    return summary, page or (summary if is_whole else "")


def _shaare(entry: Any, link: str | None) -> tuple[str | None, str, str]:
    """The link, description and page. Shaarli has only its owner's note, never the page."""
    html = next((content.get("value", "") for content in entry.get("content", [])), "")
    html = html or entry.get("summary", "")
    if footer := SHAARLI_FOOTER.search(html, max(0, len(html) - 4000)):
        html = html[: footer.start()]
        if SHAARLI_NOTE.search(link or ""):
            link = web_link(link, unescape(footer[1])) or link
    note = fragment_text(html)
    return (link, "", note) if SHAARLI_NOTE.search(link or "") else (link, note, "")


def _plain(detail: Any) -> str:
    value = detail.get("value", "") if detail else ""
    return fragment_text(value) if value and "html" in detail.get("type", "") else value.strip()


def _title(detail: Any) -> str:
    """RSS cannot say whether "a <b> tag" is markup, and in titles it seldom is."""
    value = detail.get("value", "") if detail else ""
    return one_line(_plain(detail) if "</" in value else unescape(value))


def _unless_repeated(summary: str, page: str) -> str:
    """Most summaries are the first words of the post."""
    opening = one_line(summary).removesuffix("[…]").rstrip(" .…")[:60]
    return "" if page and opening in one_line(page[:2000]) else summary
