"""Where a field is in TOML front matter, and where a new one goes."""

import re
import tomllib
from contextlib import suppress

from graffiti_ray.sources.front_matter import FrontMatter, Key
from graffiti_ray.targets.posts.spelling import Item, Listed, UnsafeEditError, bracketed, newline_of

TOKEN = re.compile(r"""#[^\r\n]*|"(?:[^"\\\r\n]|\\.)*"|'[^'\r\n]*'|[][]|[^\s,#\][}]+""")
TABLE = re.compile(r"^[ \t]*\[+[ \t]*([\w.\"-]+)[ \t]*\]+[ \t]*(?:#.*)?\r?$", re.M)


def toml_list(text: str, matter: FrontMatter, key: Key) -> Listed:
    listed = Listed(_value_start(text, matter, key), [])
    for token in TOKEN.finditer(text, listed.start + 1, matter.end):
        if token[0] == "]":
            break
        with suppress(ValueError):  # a comment
            value = tomllib.loads(f"tag = {token[0]}")["tag"]
            listed.items.append(Item(*token.span(), str(value)))
    return listed


def set_toml_field(text: str, matter: FrontMatter, key: Key, tags: list[str]) -> str:
    """For a field that is absent, or is no list."""
    value = bracketed(tags, '"')
    if matter.has(key):
        token = TOKEN.match(text, _value_start(text, matter, key))
        if token is None:
            raise UnsafeEditError
        return text[: token.start()] + value + text[token.end() :]
    newline, table_name, at = newline_of(text), ".".join(key[:-1]), matter.end
    tables = list(TABLE.finditer(text, matter.start, matter.end))
    line = f"{key[-1]} = {value}{newline}"
    if table := next((table for table in tables if table[1].lower() == table_name), None):
        at = table.end() + 1
    elif table_name and not matter.has(key[:-1]):
        line = f"[{table_name}]{newline}{line}"
    elif table_name and (inline := _assignment(table_name, r"\{").search(text, 0, matter.end)):
        at, line = inline.end(), f" {key[-1]} = {value}{',' if matter.value(key[:-1]) else ''}"
    else:
        line = f"{table_name}.{line}" if table_name else line
        if tables:  # below a table's header, the field would belong to that table
            at = tables[0].start()
            while at - len(newline) > matter.start and text.endswith(newline * 2, 0, at):
                at -= len(newline)
    return text[:at] + line + text[at:]


def _assignment(name: str, then: str = "") -> re.Pattern[str]:
    return re.compile(
        rf"""(?:^|[\r{{,.])[ \t]*["']?{re.escape(name)}["']?[ \t]*=[ \t]*{then}""", re.M | re.I
    )


def _value_start(text: str, matter: FrontMatter, key: Key) -> int:
    start = matter.start
    for table in TABLE.finditer(text, matter.start, matter.end):
        if table[1].lower() == ".".join(key[:-1]):
            start = table.end()
    if match := _assignment(key[-1]).search(text, start, matter.end):
        return match.end()
    raise UnsafeEditError
