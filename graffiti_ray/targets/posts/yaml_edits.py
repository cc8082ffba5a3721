"""Giving a field of YAML or JSON front matter a new value."""

import json
from typing import Any

import yaml

from graffiti_ray.sources.front_matter import FrontMatter, Key
from graffiti_ray.targets.posts.list_style import ListStyle
from graffiti_ray.targets.posts.spelling import (
    UnsafeEditError,
    bracketed,
    comma_before_next,
    line_end,
    newline_of,
    quoted,
)
from graffiti_ray.targets.posts.yaml_places import place_of, top_node, yaml_pair


def set_yaml_field(
    text: str, matter: FrontMatter, key: Key, tags: list[str], style: ListStyle
) -> str:
    """For a field that is absent, or has no list with items."""
    newline = newline_of(text)
    if matter.syntax is None:
        start = int(text.startswith("\ufeff"))
        lines = ["---", *_field_lines(key, tags, style), "---", ""]
        return text[:start] + newline.join(lines) + text[start:]
    present = next(key[:n] for n in range(len(key), -1, -1) if not n or matter.has(key[:n]))
    top, absent = top_node(text, matter), key[len(present) :]
    name, node = yaml_pair(top, present)
    if isinstance(node, yaml.MappingNode) and node.flow_style:
        return _add_in_braces(text, matter, node, absent, tags)
    if not present:
        indent = " " * node.value[0][0].start_mark.column if node else ""
        added = "".join(indent + line + newline for line in _field_lines(absent, tags, style))
        return text[: matter.end] + added + text[matter.end :]
    if isinstance(node, yaml.MappingNode):
        first_name = node.value[0][0]
        at, joint = place_of(first_name, matter).start, newline + " " * first_name.start_mark.column
        return text[:at] + joint.join([*_field_lines(absent, tags, style), ""]) + text[at:]
    start, end, _ = place_of(node, matter)
    if yaml_pair(top, present[:-1])[1].flow_style:
        return text[:start] + _in_braces(absent, tags) + text[end:]
    first, *more = _field_lines((present[-1], *absent), tags, style)
    value, indent = first.removeprefix(f"{present[-1]}:"), " " * name.start_mark.column
    # A comment after the old value stays on its line.
    end = len(text[:end].rstrip("\r\n"))
    rest, below = line_end(text, end), "".join(newline + indent + line for line in more)
    comment = text[end:rest] if text[end:rest].strip() else ""
    return text[:start].rstrip(" \t") + value + comment + below + text[rest:]


def _field_lines(key: Key, tags: list[str], style: ListStyle) -> list[str]:
    if len(key) > 1:
        return [f"{key[0]}:", *(f"  {line}" for line in _field_lines(key[1:], tags, style))]
    if style.block and tags:
        return [f"{key[0]}:", *(f"{' ' * style.indent}- {quoted(t, style.quote)}" for t in tags)]
    return [f"{key[0]}: {bracketed(tags, style.quote)}"]


def _in_braces(key: Key, tags: list[str]) -> str:
    """As JSON, which is also YAML."""
    value: Any = tags
    for name in reversed(key):
        value = {name: value}
    return json.dumps(value, ensure_ascii=False)


def _add_in_braces(text: str, matter: FrontMatter, node: Any, key: Key, tags: list[str]) -> str:
    if not key:
        raise UnsafeEditError
    at, joint = place_of(node, matter).start + 1, ""
    if node.value:
        name, value = (place_of(part, matter) for part in node.value[-1])
        at, joint = value.end, comma_before_next(text, name.start)
    return text[:at] + joint + _in_braces(key, tags)[1:-1] + text[at:]
