"""How a table is laid out: its delimiter, its header and its columns."""

import csv
import re

from msgspec import Struct

from graffiti_ray.sources import records

ZOTERO_TAGS = "manual_tags"  # its "Automatic Tags" are not the user's
LABEL_PREFIX = "label_"
VOCABULARY_COLUMN = re.compile(rf"uri|notation|{LABEL_PREFIX}\w+")
COLUMNS = {
    "url": (*records.URL_KEYS, "uri", "urls", "links"),
    "title": (*records.TITLE_KEYS, "titel", "titre", "título", "page_title"),
    "text": records.TEXT_KEYS,
    "description": (*records.DESCRIPTION_KEYS, "extended", "abstract_note", "beschreibung"),
    "notes": records.NOTE_KEYS,
    "tags": (
        *(*records.TAG_KEYS, "document_tags", ZOTERO_TAGS),
        *("label", "keyword", "categories", "category"),
    ),
    "date": (*records.DATE_KEYS, "datum"),
    "folder": ("folder", "collection"),
    "private": ("private", "is_private"),
    "shared": records.SHARED_KEYS,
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
            columns = _vocabulary_columns(names) or columns
            if ZOTERO_TAGS in names and "date_added" in names:  # its `Date` is the publisher's
                columns["date"] = names.index("date_added")
            usable = columns.keys() & {"url", "title", "text", "description", "uri"}
            if usable and len(columns) >= (len(best.columns) + 1 if best else least):
                best = Layout(delimiter, number, names, columns, tag_columns)
    return best


def _vocabulary_columns(names: list[str]) -> dict[str, int]:
    """Annif's vocabularies have a column of labels for each language."""
    wanted = {name: i for i, name in enumerate(names) if VOCABULARY_COLUMN.fullmatch(name)}
    is_vocabulary = "uri" in wanted and any(name.startswith(LABEL_PREFIX) for name in wanted)
    return wanted if is_vocabulary else {}
