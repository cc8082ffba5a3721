"""Headers that are not front matter. Each must start on line 1, so nothing may go above it."""

import re

from msgspec import Struct

LOGSEQ_LINES = re.compile(r"(?:(?:- | +)?[\w-]+::(?: .*)?(?:\n|\Z))+")
ORG_LINES = re.compile(r"(?:(?:#\+[\w\[\]-]+|:[A-Z_]+):(?: .*)?(?:\n|\Z))+")
PANDOC_LINES = re.compile(r"%(?: .*)?(?:\n|\Z)(?:(?:%| +\S).*(?:\n|\Z))*")
# Pelican's and MultiMarkdown's, and Hexo's front matter with no opening line.
BARE_FIELD = re.compile(r"(?:title|date|tags|authors?|category|layout|slug): |;;;", re.I)
LATE_FRONT_MATTER = re.compile(r"<!--.{0,2000}?-->\s*(?:---|\+\+\+)[ \t]*\n[\w-]+ ?[:=]", re.S)
FIELD = re.compile(r"^[-#+ ]*([\w-]+)(?:\[\])?::? +(.*)", re.M)
LOGSEQ_ITEM = re.compile(r"\[\[(.+?)\]\]|#?([^,，#\s\[](?:[^,，#\[]|(?<! )#)*)")


class Header(Struct):
    name: str  # as it reads after "has"
    fields: dict[str, str | list[str]] = {}
    end: int = 0


def find_header(text: str) -> Header | None:
    """In a text with no front matter, and with `\\n` between its lines."""
    start = len(text) - len(text.lstrip("\ufeff\n"))
    if lines := LOGSEQ_LINES.match(text, start):
        return Header("a Logseq header", _logseq_fields(lines[0]), lines.end())
    if lines := ORG_LINES.match(text, start):
        return Header("an Org header", _org_fields(lines[0]), lines.end())
    if lines := PANDOC_LINES.match(text, start):
        title = lines[0].partition("\n")[0][1:]
        return Header("a Pandoc title block", {"title": title}, lines.end())
    if BARE_FIELD.match(text, start):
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
