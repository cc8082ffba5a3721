"""Obsidian's #tags in the text of a note."""

import re
from collections.abc import Iterator

import pyromark
import regex

from graffiti_ray.sources.cleaning import SURROGATE
from graffiti_ray.sources.sites.site import InlineTag

# Letters with their marks, digits, emoji with their modifiers, and three signs.
CHARACTER = r"[\p{L}\p{M}\p{N}\p{So}\p{Extended_Pictographic}\p{Emoji_Modifier}・_/-]"
JOINER = r"[\u200c\u200d\U000e0020-\U000e007f]"
NAME = regex.compile(rf"(?!\p{{M}})(?![0-9]+(?!{CHARACTER})){CHARACTER}(?:{CHARACTER}|{JOINER})*")
# After a space, at the start of a run of prose, in ==a highlight==, or right after another tag.
TAG = regex.compile(rf"(?:(?<!\S)|(?<===)|\G)#({NAME.pattern})")
MAY_HAVE_TAG = re.compile(r"#[^\s#]")
HEX_DIGITS = re.compile(r"[0-9a-f]{3,8}", re.I)
CSS_PROPERTY = re.compile(r"(?:color|background|fill|stroke):\s*\Z", re.I)
NOT_PROSE = ("Link", "Image", "CodeBlock")
EXTENSIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_MATH
    | pyromark.Options.ENABLE_WIKILINKS
)


def is_tag(name: str) -> bool:
    return bool(NAME.fullmatch(name))


def find_inline_tags(body: str) -> list[InlineTag]:
    if not MAY_HAVE_TAG.search(body):
        return []
    # Each is swapped for one character, so that positions stay true.
    source = re.sub(r"^\ufeff|\r(?!\n)", "\n", SURROGATE.sub("\ufffd", body))
    tags = []
    for start, prose in _prose(source):
        for match in TAG.finditer(prose) if "#" in prose else ():
            at = start + match.start()
            before = source[max(at - 20, 0) : at]
            if not before.endswith("\\") and not _is_colour(match[1], before):
                tags.append(InlineTag(at, start + match.end(), match[1]))
    return tags


def _is_colour(name: str, before: str) -> bool:
    """#ff8800 and "color: #eee", but not #decade or #b2b."""
    if not HEX_DIGITS.fullmatch(name):
        return False
    return (len(name) in (6, 8) and not name.isalpha()) or bool(CSS_PROPERTY.search(before))


def _prose(source: str) -> Iterator[tuple[int, str]]:
    """Each run of text outside code, links, HTML and formulas, with its start."""
    encoded = source.encode()
    characters = done = 0
    for start, end in _prose_bytes(source):
        characters += len(encoded[done:start].decode())
        done = start
        yield characters, encoded[start:end].decode()


def _prose_bytes(source: str) -> list[list[int]]:
    runs: list[list[int]] = []
    hidden_until = 0
    for event, place in pyromark.events_with_range(source, options=EXTENSIONS):
        if not isinstance(event, dict) or place["start"] < hidden_until:
            continue
        opened = event.get("Start")
        if isinstance(opened, dict) and any(kind in opened for kind in NOT_PROSE):
            hidden_until = place["end"]
        elif "Text" in event and runs and runs[-1][1] == place["start"]:
            runs[-1][1] = place["end"]
        elif "Text" in event:
            runs.append([place["start"], place["end"]])
    return runs
