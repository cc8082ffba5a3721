"""Lines, strings and lists as YAML, TOML and JSON write them."""

import json
import re
from typing import NamedTuple

from msgspec import Struct

from graffiti_ray.sources.records import BadRecordError

NEWLINE = re.compile(r"\r\n|\n|\r")
# What every YAML parser reads as a string, also inside brackets.
PLAIN = re.compile(
    r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[^\W\d_](?:[\w ./+-]|[^\0-\xa0\s\ufeff])*", re.I
)


class UnsafeEditError(BadRecordError):
    def __init__(self) -> None:
        super().__init__("has its tags in a form that Graffiti cannot edit safely")


class Item(NamedTuple):
    start: int
    end: int
    value: str


class Listed(Struct):
    """A list in the text."""

    start: int
    items: list[Item]
    block: bool = False  # YAML's lines with dashes


def newline_of(text: str) -> str:
    match = NEWLINE.search(text)
    return match[0] if match else "\n"


def line_start(text: str, position: int) -> int:
    return max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1


def line_end(text: str, position: int) -> int:
    match = NEWLINE.search(text, position)
    return match.start() if match else len(text)


def quote_at(text: str, position: int) -> str:
    return text[position] if text[position] in "'\"" else ""


def quoted(tag: str, quote: str) -> str:
    """In these quotes, or without any, if that is safe."""
    if quote == "'" and "'" not in tag:
        return f"'{tag}'"
    return tag if not quote and PLAIN.fullmatch(tag) else json.dumps(tag, ensure_ascii=False)


def bracketed(tags: list[str], quote: str) -> str:
    return f"[{', '.join(quoted(tag, quote) for tag in tags)}]"


def comma_before_next(text: str, last_start: int) -> str:
    """What parts a new entry from the last: a line break too, if that has a line of its own."""
    lead = text[line_start(text, last_start) : last_start]
    return ", " if lead.strip() else f",{newline_of(text)}{lead}"
