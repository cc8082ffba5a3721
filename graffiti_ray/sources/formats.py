"""Which format a file is in, and which module reads it."""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import islice

from graffiti_ray.sources.annif import CONCEPT_LINE, is_annif
from graffiti_ray.sources.files import (
    MARKDOWN_SUFFIXES,
    XML_COMMENT,
    SourceFile,
    UnknownFormatError,
)
from graffiti_ray.sources.records import Item
from graffiti_ray.sources.table_layout import find_layout

# What --from takes. A reader is imported when its format is met.
READERS = {
    "jsonl": "json_lines",
    **dict.fromkeys(("json", "pinboard", "wallabag", "karakeep", "omnivore"), "json_files"),
    **dict.fromkeys(("firefox", "chrome"), "json_files"),
    "netscape": "netscape",
    "delicious": "delicious",
    **dict.fromkeys(("csv", "tsv", "raindrop", "zotero"), "tables"),
    **dict.fromkeys(("feed", "rss", "atom"), "feeds"),
    "wxr": "wordpress",
    "html": "saved_page",
    "markdown": "markdown",
    "annif": "annif",
    "skos": "skos",
    "text": "plain_text",
}
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
DATA_SUFFIXES = (".json", ".csv", ".tsv", ".xml", ".rss", ".rdf", ".atom", ".opml")
LINES_SUFFIXES = (".jsonl", ".ndjson")
TURTLE_SUFFIXES = (".ttl", ".nt", ".n3")
KNOWN_SUFFIXES = (
    *(*MARKDOWN_SUFFIXES, *PAGE_SUFFIXES, *DATA_SUFFIXES, *LINES_SUFFIXES, *TURTLE_SUFFIXES),
    *(".txt", ".key", ".jsonlz4"),
)
# Any other suffix names a format, and its syntax would be learnt as one document's words.
PROSE_SUFFIX = re.compile(r"|\.(?:te?xt|rst|org|adoc|asciidoc|tex|textile|wiki|gmi|.*[\d\s].*)")

ROOT_ELEMENT = re.compile(r"<(?:\w+:)?([A-Za-z][\w-]*)")
BOOKMARK_FILE = re.compile(r"<!DOCTYPE\s+NETSCAPE-Bookmark|<title>Pocket Export", re.I)
BOOKMARK = re.compile(r"<(?:dt|li)>\s*<a\s[^<>]*\b(?:add_date|time_added|tags)=", re.I)
BOOKMARK_LIST = re.compile(r"<dl>\s*<p>\s*<dt>\s*<(?:a|h3)[\s>]", re.I)
JSON_START = re.compile(r'\{\s*["}]|\[\s*[{\]]')
FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n")
TURTLE_START = re.compile(
    r"(?:#.*\n\s*)*+(?:@?(?:prefix\s+[\w.-]*:|base)\s*<|<\w+:[^\s<>]+> +<\w+:[^\s<>]+> +[<\"_])",
    re.I,
)
RSS_1 = re.compile(r"purl\.org/rss/1\.0|netscape\.com/rdf|<(?:\w+:)?channel[\s>]")
LINK_LIST = re.compile(r"(?:#.*\n\s*)*+(?:https?://|www\.)", re.I)
# BibTeX, RIS, RTF, vCard and iCalendar, PostScript and PDF.
UNREAD_START = re.compile(r"(?:%.*\n\s*)*+@\w+\s*\{|TY  - |\{\\rtf|BEGIN:V|%!PS|%PDF-")
XML_FORMATS = {"rss": "feed", "feed": "feed", "rdf": "feed", "posts": "delicious", "opml": "opml"}


def read_by_format(file: SourceFile) -> Iterator[Item]:
    if not file.head and file.suffix in (*DATA_SUFFIXES, *PAGE_SUFFIXES, ".zip"):
        raise UnknownFormatError(f"{file.name} is empty; export it again.")
    name = file.options.format or recognise(file)
    if name == "opml":
        raise UnknownFormatError(
            f"{file.name} lists feeds, not documents; give it to `graffiti follow`."
        )
    if name is None:
        raise UnknownFormatError(
            f"{file.name} is in no format that Graffiti reads; export it as bookmark HTML,"
            " CSV or JSON, or name its format with --from (--from text for prose)."
        )
    if name != "jsonl":  # each of its lines stands or falls alone
        file.refuse_stray_bytes()
    if file.encoding_is_guessed:
        file.hint(
            f"Not valid UTF-8: {file.name} was read as {file.encoding}. If its letters look wrong"
            " in `graffiti add --dry-run`, save it as UTF-8 or set encoding under [sources]."
        )
    return import_module(f"graffiti_ray.sources.{READERS[name]}").read(file)


def recognise(file: SourceFile) -> str | None:
    """By content, and by suffix where content cannot tell. None for a format with no reader."""
    suffix = file.suffix
    if suffix in LINES_SUFFIXES and not re.match(rb"\s*\[\s*\{", file.head):
        return "jsonl"
    opening = file.opening.lstrip()
    if UNREAD_START.match(opening) or opening.count("\0") > 2 + len(opening) // 500:
        return None
    if not opening:
        return "text"
    if suffix in TURTLE_SUFFIXES or (
        TURTLE_START.match(opening) and suffix not in MARKDOWN_SUFFIXES
    ):
        return "skos"
    if suffix in MARKDOWN_SUFFIXES or FRONT_MATTER.match(opening):
        return "markdown"
    if JSON_START.match(opening) or suffix in (".json", *LINES_SUFFIXES):
        return "jsonl" if _has_a_record_a_line(file) else "json"
    if suffix == ".txt" and (file.beside(".tsv") or file.beside(".key")):
        return "text"
    if suffix not in (".csv", ".tsv") and not CONCEPT_LINE.match(opening):
        if opening.startswith("<") or suffix in PAGE_SUFFIXES:
            return _markup_format(opening, suffix)
        if suffix != ".txt" and _has_a_record_a_line(file):
            return "jsonl"
    if find_layout(opening, file.options.tag_field, least=2) and _is_tabular(file):
        return "csv"
    if is_annif(opening):
        return "annif"
    if suffix in (".csv", ".tsv"):
        return "csv"
    return "text" if PROSE_SUFFIX.fullmatch(suffix) or LINK_LIST.match(opening) else None


def _is_tabular(file: SourceFile) -> bool:
    """Prose can have a line like "name, date", but seldom as its first."""
    first_line, _, rest = file.opening.strip().partition("\n")
    return file.suffix in (".csv", ".tsv") or bool(rest and find_layout(first_line, least=2))


def _has_a_record_a_line(file: SourceFile) -> bool:
    lines = list(islice((line for line in file.lines() if line and line.strip()), 3))
    if not lines or lines[0].lstrip().startswith("[") or lines[0].rstrip().endswith(("[", "{")):
        return False
    return any(line.startswith("{") and line.rstrip().endswith("}") for line in lines[1:])


def _markup_format(opening: str, suffix: str) -> str | None:
    element = ROOT_ELEMENT.search(XML_COMMENT.sub("", opening))
    root = element[1].lower() if element else ""
    if root == "rss" and re.search(r"xmlns:wp=.https?://wordpress\.org/export/", opening):
        return "wxr"
    if root == "rdf" and not RSS_1.search(opening):
        return "skos"
    if root in XML_FORMATS:
        return XML_FORMATS[root]
    if BOOKMARK_FILE.search(opening[:1000]) or BOOKMARK.search(opening):
        return "netscape"
    if BOOKMARK_LIST.search(opening[:2000]):
        return "netscape"
    is_xml = suffix in DATA_SUFFIXES or opening.startswith("<?xml")
    return None if is_xml and root != "html" else "html"
