"""Renaming and removing the #tags in the text of a note."""

import re
from collections.abc import Mapping

from graffiti_ray.document import fold_tag
from graffiti_ray.sources.sites.site import InlineTag

LINE = re.compile(r"[^\r\n]*(?:\r\n|\n|\r|\Z)")
# What may stand before a tag that is a mere label: a list's marker, or a sentence's end.
ENDS_NO_PHRASE = re.compile(r"(?:^|[^\w\s,(=*_]|\d\.)\s*\Z")


def with_inline_tags(body: str, tags: list[InlineTag], fates: Mapping[str, str | None]) -> str:
    """`fates` has the new name of a folded tag, or None to remove it."""
    lines, following = [], 0
    for line in LINE.finditer(body):
        first = following
        while following < len(tags) and tags[following].start < line.end():
            following += 1
        shift = line.start()
        own = [InlineTag(t.start - shift, t.end - shift, t.name) for t in tags[first:following]]
        lines.append(_edit_line(line[0], own, fates) if own else line[0])
    return "".join(lines)


def _edit_line(line: str, tags: list[InlineTag], fates: Mapping[str, str | None]) -> str:
    """A tag that is a word of its sentence loses only its #."""
    labels_start, last = _labels_start(line, tags), len(line.rstrip())
    parts, done = [], 0
    for start, end, name in tags:
        fate = fates.get(fold_tag(name), name)
        parts.append(line[done:start])
        done = end
        if fate is not None:
            parts.append(f"#{fate}")
        elif start < labels_start:
            parts.append(name)
        elif line[end : end + 1] == " " and end < last:
            done += 1
        elif line[end : end + 1] != "#":
            while parts and not parts[-1].strip(" \t"):
                parts.pop()
            parts[-1:] = [part.rstrip(" \t") for part in parts[-1:]]
    edited = "".join(parts) + line[done:]
    return edited if edited.strip() else ""


def _labels_start(line: str, tags: list[InlineTag]) -> int:
    """Where the tags start that end the line and are no part of a sentence."""
    start = len(line)
    for tag in reversed(tags):
        if line[tag.end : start].strip():
            break
        start = tag.start
    return start if ENDS_NO_PHRASE.search(line[max(start - 40, 0) : start]) else len(line)
