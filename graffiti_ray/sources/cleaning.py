"""What every document goes through, whichever reader made it."""

import json
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from html import unescape

from msgspec import convert, msgpack, to_builtins

from graffiti_ray.document import Document, Problem, fold_tag
from graffiti_ray.settings.sources import SourceSettings

SURROGATE = re.compile(r"[\ud800-\udfff]")
ENTITY = re.compile(r"&#?\w{1,32};")
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\ufeff]")


def tidy(document: Document, where: str, settings: SourceSettings) -> Document | Problem:
    """Set status marks aside, drop repeated tags and hold the document to the limits."""
    document.url = (document.url or "").strip() or None
    if not (document.url or document.path or document.title.strip() or document.text.strip()):
        return Problem(where, "has no URL, title or text")
    tags = distinct_tags(document.tags)
    if document.states:
        # Graffiti's own tags must never come back as a person's.
        written = {fold_tag(t) for t, state in document.states.items() if state == "written"}
        tags = [tag for tag in tags if fold_tag(tag) not in written]
    if len(tags) > settings.max_tags:
        return Problem(where, f"has over {settings.max_tags} tags (the setting max_tags)")
    if tags and max(map(len, tags)) > settings.max_tag_length:
        limit = settings.max_tag_length
        return Problem(where, f"has a tag of over {limit} characters (the setting max_tag_length)")
    status_marks = _folded_marks(settings.status_marks)
    document.tags = [tag for tag in tags if fold_tag(tag) not in status_marks]
    if len(document.tags) < len(tags):
        document.extras["marks"] = [tag for tag in tags if fold_tag(tag) in status_marks]
    try:
        size = len(msgpack.encode(document))
    except UnicodeEncodeError:
        if SURROGATE.search("".join([document.url or "", document.path or "", *tags])):
            return Problem(where, "has bytes that are not text in its address or tags; use UTF-8")
        return tidy(_repaired(document), where, settings)
    except OverflowError:
        return Problem(where, "has too large a number in its extras")
    return too_large(where, settings) if size > settings.max_document_bytes else document


@cache
def _folded_marks(marks: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(fold_tag, marks))


def too_large(where: str, settings: SourceSettings) -> Problem:
    limit = settings.max_document_bytes
    return Problem(where, f"is over {limit:,} bytes (the setting max_document_bytes)")


def _repaired(document: Document) -> Document:
    """Apps cut descriptions in the middle of a character; that should not cost the bookmark."""
    text = json.dumps(to_builtins(document), ensure_ascii=False)
    return convert(json.loads(SURROGATE.sub("\ufffd", text)), Document)


def distinct_tags(tags: Iterable[str]) -> list[str]:
    """Each tag once, in its first spelling, without padding."""
    spellings: dict[str, str] = {}
    for tag in tags:
        if spelling := _unpadded(tag):
            spellings.setdefault(fold_tag(spelling), spelling)
    return list(spellings.values())


@lru_cache(maxsize=1 << 16)
def _unpadded(tag: str) -> str:
    return CONTROL.sub("", " ".join(tag.split())).strip()


def unescape_entities(text: str) -> str:
    """Only those with their semicolon, so that "?a=1&copy=2" stays as it is."""
    return ENTITY.sub(lambda match: unescape(match[0]), text) if "&" in text else text


def one_line(text: str) -> str:
    return " ".join(text.split())
