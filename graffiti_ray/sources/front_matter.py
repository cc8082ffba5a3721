"""The YAML or TOML at the top of a Markdown file, with the place of each part."""

import re
import tomllib
from typing import Any, Literal

import yaml
from msgspec import Struct

from graffiti_ray.sources.records import BadRecordError

MAX_FRONT_MATTER = 200_000
OPENING = re.compile(r"\ufeff?\s*?(?<![ \t])(---|\+\+\+)[ \t]*(?:\r\n|\n|\r)")
CLOSING = {
    "---": re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|\Z)"),
    "+++": re.compile(r"(?<=[\r\n])\+\+\+[ \t]*(?:\r\n|\n|\r|\Z)"),
}
FIELD_LINE = re.compile(r"(?:^|\r)[\w-]+ ?[:=]", re.M)
# Parsing a TOML key takes memory quadratic in its dots.
DEEP_KEY = re.compile(
    r"""(?:^|[{,\[])(?:[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.){100}""", re.M
)
SINGULARS = {"tags": "tag", "categories": "category"}


class FrontMatter(Struct):
    syntax: Literal["yaml", "toml"] | None = None
    start: int = 0  # of what is between the fences
    end: int = 0
    body_start: int = 0
    fields: dict[str, Any] = {}  # by lower-case name; YAML's scalars are all strings
    node: Any = None  # YAML's mapping

    def tag_key(self, field: str | None) -> tuple[str, ...] | None:
        """Where this file has its tags, if anywhere."""
        field = (field or "tags").lower()
        keys = [tuple(field.split(".")), ("taxonomies", field), ("taxonomy", field)]
        keys += [(SINGULARS.get(field, field),), ("taxonomy", SINGULARS.get(field, field))]
        present = [key for key in keys if self._has(key)]
        return next((key for key in present if self.value(key)), present[0] if present else None)

    def value(self, key: tuple[str, ...]) -> Any:
        value: Any = self.fields
        for name in key:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def _has(self, key: tuple[str, ...]) -> bool:
        parent = self.value(key[:-1])
        return isinstance(parent, dict) and key[-1] in parent

    def tags(self, field: str | None) -> list[str]:
        key = self.tag_key(field)
        value = self.value(key) if key else None
        if isinstance(value, str) and key:
            # Jekyll splits a string on spaces, but not under the singular name.
            whole = "," in value or key[-1] in SINGULARS.values()
            value = re.split("[,，]", value) if whole or "，" in value else value.split()
        values = value if isinstance(value, list) else [value]
        # Hexo writes a hierarchy as a list inside the list.
        values = [tag for item in values for tag in (item if isinstance(item, list) else [item])]
        if any(isinstance(tag, list | dict) for tag in values):
            raise BadRecordError("has tags that are not a list of names")
        return [name for tag in values if tag is not None and (name := tag_name(str(tag)))]


def tag_name(written: str) -> str:
    """Obsidian allows a # before each."""
    written = written.strip()
    return written[1:] if re.match(r"#\w", written) else written


def parse_front_matter(text: str) -> FrontMatter:
    opening = OPENING.match(text)
    if not opening:
        return FrontMatter()
    closing = CLOSING[opening[1]].search(text, opening.end())
    if not closing:
        if FIELD_LINE.match(text[opening.end() : opening.end() + 200]):
            raise BadRecordError(f"has front matter that no {opening[1]} line closes")
        return FrontMatter()
    inner = text[opening.end() : closing.start()]
    if len(inner) > MAX_FRONT_MATTER:
        raise BadRecordError(f"has front matter of over {MAX_FRONT_MATTER:,} characters")
    matter = FrontMatter(None, opening.end(), closing.start(), closing.end())
    try:
        if opening[1] == "+++":
            inner = re.sub(r"\r\n?", "\n", inner)
            if DEEP_KEY.search(inner):
                raise RecursionError
            matter.syntax, matter.fields = "toml", _lower_keys(tomllib.loads(inner))
            return matter
        # Composing builds no objects and expands no aliases. Tabs and stray bytes, which other
        # parsers allow, are swapped one for one so that every position stays true.
        inner = yaml.reader.Reader.NON_PRINTABLE.sub("\ufffd", inner.replace("\t", " "))
        matter.syntax, matter.node = "yaml", yaml.compose(inner, yaml.SafeLoader)
        if matter.node is not None and not isinstance(matter.node, yaml.MappingNode):
            if re.match(r"\s*(?:title|tags):\S", inner, re.I):
                raise BadRecordError("has front matter with no space after a colon")
            return FrontMatter()  # prose between two rules
        matter.fields = _plain(matter.node, [MAX_FRONT_MATTER]) or {}
    except yaml.MarkedYAMLError as error:
        line = text.count("\n", 0, matter.start) + 1
        line += error.problem_mark.line if error.problem_mark else 0
        raise BadRecordError(f"has invalid YAML on line {line} ({error.problem})") from error
    except ValueError as error:
        raise BadRecordError(f"has invalid front matter ({error})") from error
    except RecursionError as error:
        raise BadRecordError("has front matter that is nested too deep") from error
    return matter


def _lower_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lower_keys(item) for key, item in value.items()}
    return value


def _plain(node: Any, budget: list[int]) -> Any:
    """Scalars stay as typed, so that the tags `no` and `1.10` survive."""
    budget[0] -= 1 + (len(node.value) // 10 if isinstance(node, yaml.ScalarNode) else 0)
    if budget[0] < 0:
        raise BadRecordError("has front matter whose aliases expand too far")
    if isinstance(node, yaml.MappingNode):
        return {
            key.value.lower(): _plain(value, budget)
            for key, value in node.value
            if isinstance(key, yaml.ScalarNode)
        }
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, budget) for item in node.value]
    return None if node is None or node.tag.endswith(":null") else node.value
