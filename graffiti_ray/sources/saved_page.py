"""A web page that was saved to a file."""

import re
from collections.abc import Iterator

from graffiti_ray.document import Document, Problem
from graffiti_ray.identity import WEB_URL
from graffiti_ray.sources.cleaning import tidy
from graffiti_ray.sources.dates import date_or_none
from graffiti_ray.sources.files import SourceFile, cut_short
from graffiti_ray.sources.records import Item
from graffiti_ray.text.extract import extract_page, parse_html
from graffiti_ray.text.junk import junk_reason

SAVED_FROM = re.compile(r"(?:saved from url=\(\d+\)|SingleFile\s+url: )(\S+)")
END_TAG = re.compile(r"</(head|body|html)\s*>", re.I)
HEAD = re.compile(r"<head[\s>]", re.I)
BODY = re.compile(r"<(?:body|p|pre|div|h\d|main|article|table|[ou]l)[\s>]", re.I)
CLEAN_END = re.compile(r"(?:</\w+>\s*|\n)\Z")


def read(file: SourceFile) -> Iterator[Item]:
    html = file.read_text("max_document_bytes")
    page = extract_page(html)
    if _is_cut(html, page.text):
        raise cut_short(file.name)
    if reason := junk_reason(page.title, page.text):
        yield Problem(file.name, f"holds a {reason}, not an article", harmless=True)
        return
    tree = parse_html(html).document

    def values(selector: str, attribute: str) -> list[str]:
        found = tree.query_selector_all(selector) if tree else []
        return [element.getattr(attribute) or "" for element in found]

    urls = [
        *SAVED_FROM.findall(html[:2000]),
        *values("link[rel=canonical]", "href"),
        *values('meta[property="og:url"]', "content"),
    ]
    dates = values('meta[property="article:published_time"]', "content")
    document = Document(
        url=next(filter(_names_one_page, urls), None),
        title=page.title,
        page=page.text,
        tags=values('meta[property="article:tag"]', "content"),
        date=date_or_none(dates[0]) if dates else None,
        path=file.document_path,
    )
    yield tidy(document, file.name, file.options.settings)


def _is_cut(html: str, text: str) -> bool:
    """End tags are optional, but who closes the head does not stop in the middle of a line."""
    ends = {name.lower() for name in END_TAG.findall(html)}
    if ends & {"body", "html"}:
        return False
    if HEAD.search(html) and not BODY.search(html):
        return True
    if "head" in ends:
        return not (text and CLEAN_END.search(html[-200:]))
    return html.rfind("<") > html.rfind(">") and not text


def _names_one_page(url: str) -> bool:
    """Some sites give their home page as every page's address."""
    match = WEB_URL.match(url)
    return bool(match and (match[3].strip("/") or match[4]))
