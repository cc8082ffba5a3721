"""The YAML, TOML or JSON at the top of a Markdown file, with the place of each part."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Literal

import yaml
from msgspec import Struct

from graffiti_ray.sources.records import BadRecordError

Syntax = Literal["yaml", "toml", "json"]
Key = tuple[str, ...]  # the names that lead to a nested field

MAX_FRONT_MATTER = 200_000
OPENING = re.compile(r"\ufeff?\s*?(?<![ \t])(---|\+\+\+)[ \t]*(?:\r\n|\n|\r)")
CLOSING = {
    "---": re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|\Z)"),
    "+++": re.compile(r"(?<=[\r\n])\+\+\+[ \t]*(?:\r\n|\n|\r|\Z)"),
}
JSON_OPENING = re.compile(r'\ufeff?\s*(?=\{\s*"[\w-]+"\s*:)')
# After an opening line, this is no rule above prose: a field, or what a cut left of the first.
FIRST_FIELD = re.compile(r"""(?:#[^\r\n]*+\r?\n)*+ *["']?[\w-]*+["']?(?: ?[:=]|\Z)""")
# Parsing a TOML key takes memory quadratic in its dots.
DEEP_KEY = re.compile(
    r"""(?:^|[{,\[])(?:[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.){100}""", re.M
)
# libyaml is ten times as quick, but deep nesting overflows its stack.
MOST_MARKS_FOR_LIBYAML = 500
QUICK_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class FrontMatter(Struct):
    syntax: Syntax | None = None
    start: int = 0  # of what is between the fences
    end: int = 0
    body_start: int = 0
    fields: dict[str, Any] = {}  # by lower-case name; YAML's scalars are all strings
    node: Any = None  # YAML's mapping

    def value(self, key: Key) -> Any:
        value: Any = self.fields
        for name in key:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def has(self, key: Key) -> bool:
        parent = self.value(key[:-1])
        return isinstance(parent, dict) and key[-1] in parent


@lru_cache(maxsize=4)
def parse_front_matter(text: str) -> FrontMatter:
    """The result is shared, so leave it as it is: editing a post asks for it some twenty times."""
    opening = OPENING.match(text)
    if not opening:
        return _json_front_matter(text)
    closing = CLOSING[opening[1]].search(text, opening.end())
    if not closing:
        if opening[1] == "+++" or FIRST_FIELD.match(text, opening.end()):
            raise BadRecordError(f"has front matter that no {opening[1]} line closes")
        return FrontMatter()
    inner = text[opening.end() : closing.start()]
    if len(inner) > MAX_FRONT_MATTER:
        raise BadRecordError(f"has front matter of over {MAX_FRONT_MATTER:,} characters")
    matter = FrontMatter(None, opening.end(), closing.start(), closing.end())
    with _explaining(first_line=text.count("\n", 0, matter.start) + 1):
        if opening[1] == "+++":
            matter.syntax, matter.fields = "toml", _toml_fields(inner)
            return matter
        matter.syntax, matter.node = "yaml", compose_yaml(inner)
        if matter.node is not None and not isinstance(matter.node, yaml.MappingNode):
            if re.match(r"\s*(?:title|tags):\S", inner, re.I):
                raise BadRecordError("has front matter with no space after a colon")
            return FrontMatter()  # prose between two rules
        matter.fields = _plain(matter.node, [MAX_FRONT_MATTER]) or {}
    return matter


def parse_fields(text: str, syntax: Syntax) -> Any:
    """A whole file, such as a site's configuration, in the form of `FrontMatter.fields`."""
    with _explaining(first_line=1):
        if syntax == "yaml":
            return _plain(compose_yaml(text), [MAX_FRONT_MATTER])
        return _toml_fields(text) if syntax == "toml" else _lower_keys(json.loads(text))


def compose_yaml(text: str) -> Any:
    """Composing builds no objects and expands no aliases."""
    # Tabs and stray bytes, which other parsers allow, are swapped one for one so that every
    # position stays true.
    text = yaml.reader.Reader.NON_PRINTABLE.sub("\ufffd", text.replace("\t", " "))
    shallow = sum(map(text.count, "[{-?:")) <= MOST_MARKS_FOR_LIBYAML
    try:
        return yaml.compose(text, QUICK_LOADER if shallow else yaml.SafeLoader)
    except yaml.MarkedYAMLError:
        return yaml.compose(text, yaml.SafeLoader)  # it takes a little more, and explains better


def _json_front_matter(text: str) -> FrontMatter:
    opening = JSON_OPENING.match(text)
    if not opening:
        return FrontMatter()
    with _explaining(first_line=1):
        fields, end = json.JSONDecoder().raw_decode(text[:MAX_FRONT_MATTER], opening.end())
        return FrontMatter("json", opening.end(), end, end, _lower_keys(fields))


@contextmanager
def _explaining(first_line: int) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise BadRecordError(f"has invalid YAML on line {line} ({error.problem})") from error
    except ValueError as error:
        raise BadRecordError(f"has invalid front matter ({error})") from error
    except RecursionError as error:
        raise BadRecordError("has front matter that is nested too deep") from error


def _toml_fields(text: str) -> Any:
    text = re.sub(r"\r\n?", "\n", text)
    if DEEP_KEY.search(text):
        raise RecursionError
    return _lower_keys(tomllib.loads(text))


def _lower_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lower_keys(item) for key, item in value.items()}
    return list(map(_lower_keys, value)) if isinstance(value, list) else value


def _plain(node: Any, budget: list[int]) -> Any:
    """Scalars stay as typed, so that the tags `no` and `1.10` survive."""
    budget[0] -= 1 + (len(node.value) // 10 if isinstance(node, yaml.ScalarNode) else 0)
    if budget[0] < 0:
        raise BadRecordError("has front matter whose aliases expand too far")
    if isinstance(node, yaml.MappingNode):
        fields = {
            key.value.lower(): _plain(value, budget)
            for key, value in node.value
            if isinstance(key, yaml.ScalarNode)
        }
        merged = fields.pop("<<", None)
        for others in merged if isinstance(merged, list) else [merged]:
            fields = others | fields if isinstance(others, dict) else fields
        return fields
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, budget) for item in node.value]
    return None if node is None or node.tag.endswith(":null") else node.value
