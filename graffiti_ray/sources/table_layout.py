"""How a table is laid out: its delimiter, its header, and how a cell lists tags."""

import csv
import json
import re
from collections import Counter
from collections.abc import Collection

from msgspec import Struct

from graffiti_ray.sources import records

COLUMNS = {
    "url": (*records.URL_KEYS, "uri", "urls", "links"),
    "title": (*records.TITLE_KEYS, "titel", "titre", "título", "page_title"),
    "text": records.TEXT_KEYS,
    "description": (*records.DESCRIPTION_KEYS, "extended", "beschreibung"),
    "notes": records.NOTE_KEYS,
    "tags": (*records.TAG_KEYS, "document_tags", "label", "keyword", "categories", "category"),
    "date": (*records.DATE_KEYS, "datum"),
    "folder": ("folder", "collection"),
    "private": ("private", "is_private"),
    "shared": ("shared", "public", "is_public"),
    "unread": ("unread", "toread"),
    "archived": ("archived", "is_archived"),
    "starred": ("starred", "favorite", "important"),
    "status": ("status",),
    "visibility": ("visibility",),
    "draft": ("draft",),
    "written": ("graffiti_tags",),
}
LINES_ABOVE_HEADER = 30
# A spreadsheet would run these as formulas, so exports put an apostrophe before them.
FORMULA = re.compile(r"'*(?:\s*[=+@＝＋－＠-]|[\t\r\n])")


class Layout(Struct):
    delimiter: str
    header_line: int  # from 0
    names: list[str]
    columns: dict[str, int]
    tag_columns: list[int]  # several where each tag has its own: "Tag 1", "Tag 2"


def column_name(cell: str) -> str:
    cell = re.sub(r"\([^()]*\)|[*:\"\ufeff]", "", cell[:100])
    return "_".join(cell.lower().replace("-", " ").split())


def find_layout(opening: str, tag_field: str | None = None, least: int = 1) -> Layout | None:
    """The first row with the most known columns, so that titles above it do no harm."""
    wanted = COLUMNS | ({"tags": (column_name(tag_field),)} if tag_field else {})
    best = None
    for number, line in enumerate(opening.split("\n")[:LINES_ABOVE_HEADER]):
        for delimiter in ",\t;|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [column_name(cell) for cell in cells]
            columns = {
                field: names.index(name)
                for field, aliases in wanted.items()
                if (name := next((alias for alias in aliases if alias in names), None))
            }
            stems = [name.rstrip("0123456789_") for name in names]
            stem = next((alias for alias in wanted["tags"] if alias in stems), None)
            tag_columns = [index for index, other in enumerate(stems) if other == stem]
            if len(tag_columns) > 1 or (tag_columns and "tags" not in columns):
                columns["tags"] = tag_columns[0]
            if "uri" in names and (label := _label_column(names)) is not None:
                columns = {"uri": names.index("uri"), "label": label}
            usable = columns.keys() & {"url", "title", "text", "description", "uri"}
            if usable and len(columns) >= (len(best.columns) + 1 if best else least):
                best = Layout(delimiter, number, names, columns, tag_columns)
    return best


def _label_column(names: list[str]) -> int | None:
    """Annif's vocabularies have one for each language."""
    return next((i for i, name in enumerate(names) if re.fullmatch(r"label_\w+", name)), None)


def tag_separator(cells: Collection[str]) -> str:
    """One for the whole column. `cells` are its distinct values."""
    counts = {mark: sum(mark in cell for cell in cells) for mark in records.TAG_SEPARATORS + "\n"}
    commonest = max(counts, key=lambda mark: counts[mark])
    if counts[commonest]:
        return commonest
    # Tags recur in other company; the words of "cast iron" seldom do.
    several = [cell.split() for cell in cells if " " in cell]
    company = Counter(word for cell in cells for word in set(cell.split()))
    mixing = sum(len(words) > 3 or sum(company[w] > 1 for w in words) > 1 for words in several)
    hashtags = all(word.startswith("#") for words in several for word in words)
    return " " if several and (hashtags or mixing * 2 > len(several)) else ","


def cell_tags(cell: str, separator: str) -> list[str]:
    if cell.startswith("<") and cell.endswith(">"):  # Stack Exchange's and Annif's way
        return re.findall(r"<([^<>]+)>", cell)
    if cell.startswith("[") and cell.endswith("]"):  # a list, as a program printed it
        try:
            return records.tags_of(json.loads(cell))
        except (ValueError, RecursionError):
            return [tag.strip().strip("'") for tag in cell[1:-1].split(",")]
    if separator == "," and '"' in cell:
        return next(csv.reader([" ".join(cell.split())], skipinitialspace=True))
    return cell.split(separator)
