"""Changing the tags in front matter, in the file's own style, and no other byte."""

import re
from typing import Any

from msgspec.structs import replace

from graffiti_ray.document import fold_tag
from graffiti_ray.sources.front_matter import FrontMatter, Key, parse_front_matter
from graffiti_ray.sources.records import BadRecordError
from graffiti_ray.sources.sites.site import SINGULARS, Site
from graffiti_ray.targets.changes import folded
from graffiti_ray.targets.posts.list_style import ListStyle
from graffiti_ray.targets.posts.spelling import (
    PLAIN,
    Listed,
    UnsafeEditError,
    comma_before_next,
    line_end,
    line_start,
    newline_of,
    quote_at,
    quoted,
)
from graffiti_ray.targets.posts.toml_edits import set_toml_field, toml_list
from graffiti_ray.targets.posts.yaml_edits import set_yaml_field
from graffiti_ray.targets.posts.yaml_places import place_of, top_node, yaml_list, yaml_pair

COMMA = re.compile(r"\s*,\s*")
PLURALS = {singular: plural for plural, singular in SINGULARS.items()}


def with_tags(text: str, tags: list[str], site: Site, field: str | None, style: ListStyle) -> str:
    """`text` with exactly these tags of its own. `style` is for a list that it has to start."""
    old = parse_front_matter(text)
    old_key = site.tag_key(old, field)
    try:
        value = old.value(old_key)
        if isinstance(value, list) and (value or old.syntax == "toml"):
            changed = _edit_list(text, old, old_key, tags, site)
        else:
            changed = _set_field(text, old, tags, site, field, style)
        new = parse_front_matter(changed)
    except BadRecordError as error:
        raise UnsafeEditError from error
    new_key = site.tag_key(new, field)
    others = [_without(_without(matter.fields, old_key), new_key) for matter in (old, new)]
    same_body = changed[new.body_start :] == text[old.body_start :].removeprefix("\ufeff")
    if folded(site.own_tags(new, field)) != folded(tags) or others[0] != others[1] or not same_body:
        raise UnsafeEditError
    return changed


def _without(fields: Any, key: Key) -> Any:
    if not isinstance(fields, dict):
        return fields
    rest = {name: value for name, value in fields.items() if name != key[0]}
    inner = key[1:] and _without(fields.get(key[0]), key[1:])
    return rest | {key[0]: inner} if inner else rest


def _set_field(
    text: str, matter: FrontMatter, tags: list[str], site: Site, field: str | None, style: ListStyle
) -> str:
    """For tags in one string, or none."""
    key = site.tag_key(matter, field)
    if matter.syntax == "toml":
        return set_toml_field(text, matter, key, tags)
    old = matter.value(key)
    if not isinstance(old, str):
        return set_yaml_field(text, matter, key, tags, style)
    name, value = (place_of(node, matter) for node in yaml_pair(top_node(text, matter), key))
    quote, joint = quote_at(text, value.start), site.joint(old)
    if joint and key[-1] not in PLURALS and site.tags_in(joint.join(tags), key) == tags != []:
        plain = not quote and all(map(PLAIN.fullmatch, tags))
        string = joint.join(tags) if plain else quoted(joint.join(tags), quote or '"')
        return text[: value.start] + string + text[value.end :]
    text = set_yaml_field(text, matter, key, tags, replace(style, quote=quote or style.quote))
    plural = PLURALS.get(key[-1])
    if plural and len(key) == 1 and plural not in matter.fields and key[0] != (field or "").lower():
        # A list belongs under the plural, and Obsidian reads no other.
        return text[: name.start] + plural + text[name.end :]
    return text


def _edit_list(text: str, matter: FrontMatter, key: Key, tags: list[str], site: Site) -> str:
    """An item at a time, so that each edit knows the true places."""
    find_list = toml_list if matter.syntax == "toml" else yaml_list
    present, wanted = folded(site.tags_in(matter.value(key), key)), folded(tags)
    listed = find_list(text, matter, key)
    for tag in (tag for tag in tags if fold_tag(tag) not in present):
        text = _add_item(text, listed, tag, "" if matter.syntax == "yaml" else '"')
        listed = find_list(text, parse_front_matter(text), key)
    gone = present - wanted
    for index in reversed(range(len(listed.items))):
        if fold_tag(site.tag_name(listed.items[index].value)) in gone:
            if listed.block and len(listed.items) == 1:
                return _emptied(text, listed, key)
            text = _remove_item(text, listed, index)
            listed = find_list(text, parse_front_matter(text), key)
    return text


def _add_item(text: str, listed: Listed, tag: str, quote: str) -> str:
    if not listed.items:
        return text[: listed.start + 1] + quoted(tag, quote) + text[listed.start + 1 :]
    for start, end, value in listed.items:
        if not value:  # as templates leave it
            gap = " " * (start == end)
            end += start == end and text[end : line_end(text, end)] == " "
            return text[:start] + gap + quoted(tag, quote_at(text, start) or quote) + text[end:]
    start, end, _ = listed.items[-1]
    if listed.block:
        end, joint = line_end(text, end), newline_of(text) + text[line_start(text, start) : start]
    elif len(listed.items) > 1 and text[listed.items[-2].end : start] == ",":
        joint = ","
    else:
        joint = comma_before_next(text, start)
    return text[:end] + joint + quoted(tag, quote_at(text, start) or quote) + text[end:]


def _remove_item(text: str, listed: Listed, index: int) -> str:
    start, end, _ = listed.items[index]
    if listed.block:
        end = line_end(text, end)
        start, end = line_start(text, start), end + len(newline_of(text[end : end + 2]))
    elif index and "#" not in text[listed.items[index - 1].end : start]:
        start = listed.items[index - 1].end
    elif comma := COMMA.match(text, end):
        end = comma.end()
    return text[:start] + text[end:]


def _emptied(text: str, listed: Listed, key: Key) -> str:
    """With `[]`, since a field with no value lets Jekyll's defaults in, and stops Zola."""
    text = _remove_item(text, listed, 0)
    return set_yaml_field(text, parse_front_matter(text), key, [], ListStyle())
