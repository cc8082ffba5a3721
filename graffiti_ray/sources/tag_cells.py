"""How one piece of text lists several tags, and how a tag is spelled to fit in such a list."""

import ast
import csv
import json
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable

from graffiti_ray.sources.cleaning import distinct_tags, one_line

TAG_SEPARATORS = ",|;，、"
# As Python, numpy, R and PostgreSQL print a list, a tuple or a set.
PRINTED_LIST = re.compile(
    r"(?:array\()?\[(.*)\](?:,\s*dtype=[^()]*)?\)?|\{(.*)\}|c?\((\s*['\"].*)\)", re.S
)
QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
LIST_ITEM = re.compile(rf"[\s,]*+(?:(?:np\.str_\(|u)?({QUOTED})\)?(?=[\s,]|\Z)|([^,]++))", re.S)


def tag_separator(cells: Collection[str]) -> str:
    """One for the whole column. `cells` are its distinct values."""
    cells = [cell for cell in cells if printed_list(cell) is None]
    counts = {mark: sum(mark in cell for cell in cells) for mark in TAG_SEPARATORS + "\n"}
    commonest = max(counts, key=lambda mark: counts[mark])
    if counts[commonest]:
        return commonest
    return " " if spaces_part_tags(cells) else ","


def spaces_part_tags(cells: Collection[str]) -> bool:
    """Tags recur in other company; the words of "cast iron" seldom do."""
    several = [cell.split() for cell in cells if " " in cell]
    company = Counter(word for cell in cells for word in set(cell.split()))
    mixing = sum(len(words) > 3 or sum(company[w] > 1 for w in words) > 1 for words in several)
    hashtags = all(word.startswith("#") for words in several for word in words)
    return bool(several) and (hashtags or mixing * 2 > len(several))


def separator_hint(name: str, separator: str, cells: Collection[str]) -> str | None:
    """What to tell the user where no mark shows how tags are separated."""
    spaced = [cell for cell in cells if " " in cell and printed_list(cell) is None]
    if separator not in ", " or not spaced or any("," in cell for cell in cells):
        return None
    taken, other = ("several tags", ",") if separator == " " else ("one tag", " ")
    return (
        f"The tags in {name} have no commas, and “{min(spaced)[:40]}” was taken as {taken};"
        f' if that is wrong, set tag_separator = "{other}" under [sources].'
    )


def cell_tags(cell: str, separator: str) -> list[str]:
    if cell.startswith("<") and cell.endswith(">"):  # Stack Exchange's and Annif's way
        return re.findall(r"<([^<>]+)>", cell)
    if (tags := printed_list(cell)) is not None:
        return tags
    if separator == "," and '"' in cell:
        return next(csv.reader([" ".join(cell.split())], skipinitialspace=True))
    return cell.split(separator)


def printed_list(cell: str) -> list[str] | None:
    """The items of `['a, b', "it's"]`, `['a' 'b']` or `[a, b]`; None if it is no such list."""
    match = PRINTED_LIST.fullmatch(cell)
    if not match:
        return None
    items = LIST_ITEM.findall(match[match.lastindex or 0].rstrip(", \n"))
    if any(set(bare) & set("[]{}") for _, bare in items):
        return _names_of_objects(cell)
    tags = (
        _unquoted(quoted) if quoted else bare.strip() for quoted, bare in items if bare != "None"
    )
    return [tag for tag in tags if tag != "null"]


def _unquoted(quoted: str) -> str:
    if "\\" not in quoted:
        return quoted[1:-1]
    try:
        return json.loads(quoted)
    except ValueError:
        return str(_python_value(quoted) or quoted[1:-1])


def _names_of_objects(cell: str) -> list[str] | None:
    """Of `[{"name": "a"}]`. `[draft], [old]` is two tags, and no list."""
    try:
        objects = json.loads(cell)
    except ValueError, RecursionError:
        objects = _python_value(cell)
    if not isinstance(objects, list) or not all(isinstance(item, dict) for item in objects):
        return None
    return [tag_name(item) for item in objects]


def tag_name(tag: dict) -> str:
    """Of a tag that is an object; empty if it has none."""
    names = (tag.get(key) for key in ("uri", "label", "name", "tag"))
    return next((str(name) for name in names if name and not isinstance(name, list | dict)), "")


def _python_value(text: str) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):  # of an unknown escape
            return ast.literal_eval(text)
    except ValueError, TypeError, SyntaxError, MemoryError, RecursionError:
        return None


def without_commas(tag: str) -> str:
    return one_line(tag.replace(",", " "))


def one_word(tag: str) -> str:
    return without_commas(tag).replace(" ", "-")


def comma_list(tags: Iterable[str]) -> str:
    """A lone tag with a space ends in a comma, or readers would take it for several."""
    value = ",".join(distinct_tags(map(without_commas, tags)))
    return f"{value}," if " " in value and "," not in value else value
