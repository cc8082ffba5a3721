"""Headers that are not front matter. Each must start on line 1, so nothing may go above it."""

import re

from msgspec import Struct

from graffiti_ray.sources.front_matter import FrontMatter, parse_front_matter
from graffiti_ray.sources.records import BadRecordError
from graffiti_ray.sources.sites.site import Site

LOGSEQ_LINES = re.compile(r"(?:(?:- | +)?[\w-]+::(?: .*)?(?:\n|\Z))+")
ORG_LINES = re.compile(r"(?:(?:#\+[\w\[\]-]+|:[A-Z_]+):(?: .*)?(?:\n|\Z))+")
PANDOC_LINES = re.compile(r"%(?: .*)?(?:\n|\Z)(?:(?:%| +\S).*(?:\n|\Z))*")
# Pelican's and MultiMarkdown's, and Hexo's front matter with no opening line.
BARE_FIELD = re.compile(r"(?:title|date|tags|authors?|category|layout|slug): |;;;", re.I)
PELICAN_LINES = re.compile(r"Title:.*\n(?:\w+:.*\n)*?(?:Date|Tags):")
LATE_FRONT_MATTER = re.compile(r"<!--.{0,2000}?-->\s*(?:---|\+\+\+)[ \t]*\n[\w-]+ ?[:=]", re.S)
FIELD = re.compile(r"^[-#+ ]*([\w-]+)(?:\[\])?::? +(.*)", re.M)
LOGSEQ_ITEM = re.compile(r"\[\[(.+?)\]\]|#?([^,，#\s\[](?:[^,，#\[]|(?<! )#)*)")


class Header(Struct):
    name: str  # as it reads after "has"
    fields: dict[str, str | list[str]] = {}
    end: int = 0


def parse_head(text: str, site: Site) -> FrontMatter:
    """The front matter, or else the fields of a header. `text` has `\\n` between its lines."""
    matter = parse_front_matter(text)
    if matter.syntax is None and (header := find_header(text, site)):
        if site.may_have_bare_headers and PELICAN_LINES.match(text.lstrip("\ufeff")):
            raise BadRecordError("has front matter that is not between --- or +++ lines")
        return FrontMatter(body_start=header.end, fields=header.fields)
    return matter


def find_header(text: str, site: Site) -> Header | None:
    """In a text with no front matter, and with `\\n` between its lines."""
    start = len(text) - len(text.lstrip("\ufeff\n"))
    if lines := LOGSEQ_LINES.match(text, start):
        return Header("a Logseq header", _logseq_fields(lines[0]), lines.end())
    if lines := ORG_LINES.match(text, start):
        return Header("an Org header", _org_fields(lines[0]), lines.end())
    if lines := PANDOC_LINES.match(text, start):
        title = lines[0].partition("\n")[0][1:]
        return Header("a Pandoc title block", {"title": title}, lines.end())
    if site.may_have_bare_headers and BARE_FIELD.match(text, start):
        return Header("header lines that are not between --- lines")
    if LATE_FRONT_MATTER.match(text, start):
        return Header("a comment above its front matter")
    return None


def _fields(lines: str) -> dict[str, str]:
    return {name.lower(): value.strip() for name, value in FIELD.findall(lines)}


def _logseq_fields(lines: str) -> dict[str, str | list[str]]:
    fields = _fields(lines)
    items = LOGSEQ_ITEM.findall(fields.get("tags", "")[:10_000])
    return {**fields, "tags": [link or word for link, word in items]}


def _org_fields(lines: str) -> dict[str, str | list[str]]:
    fields = _fields(lines)
    tags = fields.get("filetags") or fields.get("tags", "")
    return {**fields, "tags": re.findall(r"[^\s:,]+", tags)}
