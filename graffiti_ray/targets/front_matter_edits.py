"""Changing the tags in front matter, in the file's own style, and no other byte."""

import json
import re
import tomllib
from contextlib import suppress
from typing import Any

import yaml
from msgspec import Struct

from graffiti_ray.document import fold_tag
from graffiti_ray.sources.front_matter import (
    SINGULARS,
    FrontMatter,
    parse_front_matter,
    tag_name,
)
from graffiti_ray.sources.records import BadRecordError
from graffiti_ray.targets.changes import folded

NEWLINE = re.compile(r"\r\n|\n|\r")
# What every YAML parser reads as a string, also inside brackets.
PLAIN = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[^\W\d_][\w ./+-]*", re.I)
TOML_TOKEN = re.compile(r"""#[^\r\n]*|"(?:[^"\\\r\n]|\\.)*"|'[^'\r\n]*'|[][]|[^\s,#\][]+""")
TOML_TABLE = re.compile(r"^[ \t]*\[+[ \t]*([\w.\"-]+)[ \t]*\]+[ \t]*(?:#.*)?\r?$", re.M)


class Listed(Struct):
    """A list in the text: its items, and where one would go if it had none."""

    items: list[tuple[int, int, str]]  # start, end, tag
    inside: int
    block: bool = False  # YAML's lines with dashes


def with_tags(text: str, tags: list[str], field: str | None, taxonomies: bool = False) -> str:
    """`text` with exactly these tags. `taxonomies` is for Zola, which has a table for them."""
    old = parse_front_matter(text)
    present, wanted = folded(old.tags(field)), folded(tags)
    changed = text
    if added := [tag for tag in tags if fold_tag(tag) not in present]:
        changed = _add(changed, added, field, taxonomies)
    for _ in old.tags(field):
        changed = _remove_one(changed, present - wanted, field)
    new = parse_front_matter(changed)
    old_key, new_key = old.tag_key(field) or (), new.tag_key(field) or ()
    others = [_without(_without(matter.fields, old_key), new_key) for matter in (old, new)]
    if folded(new.tags(field)) != wanted or others[0] != others[1]:
        raise BadRecordError("has its tags in a form that Graffiti cannot edit safely")
    return changed


def _without(fields: Any, key: tuple[str, ...]) -> Any:
    if not key or not isinstance(fields, dict):
        return fields
    rest = {name: value for name, value in fields.items() if name != key[0]}
    inner = key[1:] and _without(fields.get(key[0]), key[1:])
    return rest | {key[0]: inner} if inner else rest


def _newline(text: str) -> str:
    match = NEWLINE.search(text)
    return match[0] if match else "\n"


def _quoted(tag: str, like: str = "") -> str:
    """In the quotes of its neighbour, and without any if it has none and that is safe."""
    if like.startswith("'") and "'" not in tag:
        return f"'{tag}'"
    plain = not like.startswith(('"', "'")) and PLAIN.fullmatch(tag)
    return tag if plain else json.dumps(tag, ensure_ascii=False)


def _bracketed(tags: list[str], like: str = "") -> str:
    return f"[{', '.join(_quoted(tag, like) for tag in tags)}]"


def _add(text: str, tags: list[str], field: str | None, taxonomies: bool) -> str:
    matter = parse_front_matter(text)
    key = matter.tag_key(field)
    if key is None:
        return _add_field(text, matter, tags, field or "tags", taxonomies)
    listed = _listed(text, matter, key)
    if listed is None:
        return _replace_scalar(text, matter, key, matter.tags(field) + tags)
    like = '"' if matter.syntax == "toml" else ""
    if not listed.items:
        return text[: listed.inside] + _bracketed(tags, like)[1:-1] + text[listed.inside :]
    start, end, _ = listed.items[-1]
    like = text[start] if text[start] in "'\"" else like
    lead = text[_line_start(text, start) : start]
    if listed.block:
        end, joint = _line_end(text, end), _newline(text) + lead
    elif not lead.strip():
        joint = "," + _newline(text) + lead
    else:
        gap = text[listed.items[-2][1] : start] if len(listed.items) > 1 else ""
        joint = "," if gap == "," else ", "
    return text[:end] + "".join(joint + _quoted(tag, like) for tag in tags) + text[end:]


def _add_field(
    text: str, matter: FrontMatter, tags: list[str], field: str, taxonomies: bool
) -> str:
    newline = _newline(text)
    if matter.syntax is None:
        start = text.startswith("\ufeff")
        block = newline.join(["---", f"{field}: {_bracketed(tags)}", "---", ""])
        return text[:start] + block + text[start:]
    at = matter.end
    if matter.syntax == "yaml":
        indent = " " * matter.node.start_mark.column if matter.node else ""
        return f"{text[:at]}{indent}{field}: {_bracketed(tags)}{newline}{text[at:]}"
    line = f"{field} = {_bracketed(tags, chr(34))}{newline}"
    tables = list(TOML_TABLE.finditer(text, matter.start, matter.end))
    if table := next((table for table in tables if table[1] == "taxonomies"), None):
        at = table.end() + 1
    elif taxonomies:
        line = f"[taxonomies]{newline}{line}"
    elif tables:  # below a table's header, the field would belong to that table
        at = tables[0].start()
        while at - len(newline) > matter.start and text.endswith(newline * 2, 0, at):
            at -= len(newline)
    return text[:at] + line + text[at:]


def _replace_scalar(text: str, matter: FrontMatter, key: tuple[str, ...], tags: list[str]) -> str:
    """For tags in one string, or a field with no value."""
    old = matter.value(key)
    name_start, start, end = _scalar_span(text, matter, key)
    like = '"' if matter.syntax == "toml" else text[start:end][:1]
    words = " ".join(tags)
    stays_a_string = matter.syntax == "yaml" and old and tags and "," not in words
    singular = key[-1] in SINGULARS.values()
    if stays_a_string and "," in old and len(tags) > 1:
        joined = ", ".join(tags)
        plain = like not in "'\"" and all(map(PLAIN.fullmatch, tags))
        value = joined if plain else _quoted(joined, like)
    elif stays_a_string and len(words.split()) == len(tags) and (" " in old) and not singular:
        value = _quoted(words, like)
    else:
        value = _bracketed(tags, like)
    text = text[:start] + (" " if text[start - 1] == ":" else "") + value + text[end:]
    plural = {one: many for many, one in SINGULARS.items()}.get(key[-1])
    if plural and len(key) == 1 and plural not in matter.fields and matter.syntax == "yaml":
        # Under `tag`, Jekyll would take the whole list for one tag.
        text = text[:name_start] + plural + text[name_start + len(key[-1]) :]
    return text


def _remove_one(text: str, gone: set[str], field: str | None) -> str:
    if not gone:
        return text
    matter = parse_front_matter(text)
    tags, key = matter.tags(field), matter.tag_key(field)
    if key is None or gone.isdisjoint(folded(tags)):
        return text
    listed = _listed(text, matter, key)
    if listed is None:
        return _replace_scalar(text, matter, key, [t for t in tags if fold_tag(t) not in gone])
    for index, (start, end, tag) in enumerate(listed.items):
        if fold_tag(tag_name(tag)) not in gone:
            continue
        if listed.block:
            start, end = _line_start(text, start), _line_end(text, end) + len(_newline(text))
        elif index and "#" not in text[listed.items[index - 1][1] : start]:
            start = listed.items[index - 1][1]
        elif comma := re.compile(r"\s*,\s*").match(text, end):
            end = comma.end()
        return text[:start] + text[end:]
    return text


def _line_start(text: str, position: int) -> int:
    return max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1


def _line_end(text: str, position: int) -> int:
    match = NEWLINE.search(text, position)
    return match.start() if match else len(text)


def _yaml_nodes(matter: FrontMatter, key: tuple[str, ...]) -> tuple[Any, Any]:
    name, node = None, matter.node
    for part in key:
        name, node = [pair for pair in node.value if str(pair[0].value).lower() == part][-1]
    return name, node


def _toml_value_start(text: str, matter: FrontMatter, key: tuple[str, ...]) -> int:
    start = matter.start
    for table in TOML_TABLE.finditer(text, matter.start, matter.end):
        if table[1].lower() == ".".join(key[:-1]):
            start = table.end()
    name = re.compile(
        rf"""(?:^|[\r{{,.])[ \t]*["']?{re.escape(key[-1])}["']? *=[ \t]*""", re.M | re.I
    )
    if match := name.search(text, start, matter.end):
        return match.end()
    raise BadRecordError("has its tags in a form that Graffiti cannot edit safely")


def _scalar_span(text: str, matter: FrontMatter, key: tuple[str, ...]) -> tuple[int, int, int]:
    """Where the field's name starts, and where its value starts and ends."""
    if matter.syntax == "toml":
        start = _toml_value_start(text, matter, key)
        token = TOML_TOKEN.match(text, start)
        return start, start, token.end() if token else start
    name, node = _yaml_nodes(matter, key)
    marks = name.start_mark, node.start_mark, node.end_mark
    name_start, start, end = (matter.start + mark.index for mark in marks)
    return name_start, start, end


def _listed(text: str, matter: FrontMatter, key: tuple[str, ...]) -> Listed | None:
    if not isinstance(matter.value(key), list):
        return None
    if matter.syntax == "yaml":
        _, node = _yaml_nodes(matter, key)
        items = [
            (matter.start + item.start_mark.index, matter.start + item.end_mark.index, item.value)
            for item in node.value
            if isinstance(item, yaml.ScalarNode)
        ]
        return Listed(items, matter.start + node.start_mark.index + 1, not node.flow_style)
    listed = Listed([], _toml_value_start(text, matter, key) + 1)
    for token in TOML_TOKEN.finditer(text, listed.inside, matter.end):
        if token[0] == "]":
            break
        with suppress(ValueError):  # a comment
            listed.items.append((*token.span(), str(tomllib.loads(f"tag = {token[0]}")["tag"])))
    return listed
