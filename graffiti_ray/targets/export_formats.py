"""Documents as JSON Lines, CSV, Netscape bookmark HTML and Pinboard JSON."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from itertools import chain
from typing import Any

from msgspec import Struct, json

from graffiti_ray.document import Document
from graffiti_ray.models.suggestion import Suggestion
from graffiti_ray.sources.bookmarks import LINKDING_ARCHIVED
from graffiti_ray.sources.cleaning import distinct_tags
from graffiti_ray.sources.dates import epoch_seconds
from graffiti_ray.sources.filing import names_in
from graffiti_ray.sources.table_layout import FORMULA
from graffiti_ray.sources.tag_cells import comma_list, one_word, without_commas

CSV_HEADER = (
    *("url", "title", "tags", "date", "description", "text", "notes", "folder", "private"),
    *("unread", "archived", "starred", "graffiti_tags", "suggestions"),
)
NETSCAPE_HEAD = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
"""


class Entry(Struct):
    document: Document
    suggestions: Sequence[Suggestion] | None = None

    @property
    def written(self) -> list[str]:
        return [tag for tag, state in self.document.states.items() if state == "written"]

    @property
    def all_tags(self) -> list[str]:
        """As the user's app shows them: with Graffiti's own, and with the status marks."""
        return [*self.document.tags, *self.written, *self.names("marks")]

    @property
    def public(self) -> bool:
        """Only if its source said so, since an app publishes what it imports as public."""
        return not self.document.private and bool(self.document.extras.get("shared"))

    @property
    def remarks(self) -> str:
        """The description and the notes in one field, in the way that linkding reads."""
        description, notes = self.document.description, self.document.extras.get("notes")
        if not notes or notes == description:
            return description
        return f"{description}[linkding-notes]{notes}[/linkding-notes]"

    def names(self, extra: str) -> list[str]:
        return names_in(self.document, extra)


def json_lines(entries: Iterable[Entry]) -> Iterator[bytes]:
    for entry in entries:
        document = entry.document
        line: dict[str, Any] = {
            key: getattr(document, key) for key in ("url", "title", "text", "tags", "date")
        }
        more = {
            "description": document.description,
            "local_path": document.path,
            "private": document.private,
            "extras": document.extras,
            "states": document.states,
        }
        line |= {key: value for key, value in more.items() if value}
        if entry.suggestions is not None:
            line["suggestions"] = entry.suggestions
        yield json.encode(line) + b"\n"


def table(entries: Iterable[Entry]) -> Iterator[bytes]:
    yield "\ufeff".encode()  # without it, Excel takes UTF-8 for a local code page
    for cells in chain([CSV_HEADER], map(_cells, entries)):
        yield _csv_row(f"'{cell}" if FORMULA.match(cell) else cell for cell in cells).encode()


def _csv_row(cells: Iterable[str], quoting: Any = csv.QUOTE_ALL) -> str:
    """Quoted, so that a spreadsheet that splits on semicolons finds no formula inside a cell."""
    row = io.StringIO()
    csv.writer(row, quoting=quoting).writerow(cells)
    return row.getvalue()


def _tags_cell(tags: Iterable[str]) -> str:
    tags = list(tags)
    bracketed = tags and tags[0].startswith(("<", "["))  # it would read as another kind of list
    return _csv_row(tags, csv.QUOTE_ALL if bracketed else csv.QUOTE_MINIMAL).removesuffix("\r\n")


def _cells(entry: Entry) -> Sequence[str]:
    document, extras = entry.document, entry.document.extras
    return (
        document.url or "",
        document.title,
        _tags_cell(entry.all_tags),
        document.date or "",
        document.description,
        document.page,
        str(extras.get("notes") or ""),
        "/".join(name.replace("\\", "\\\\").replace("/", "\\/") for name in entry.names("folder")),
        "yes" if document.private else "no" if entry.public else "",
        *("yes" if extras.get(flag) else "" for flag in ("unread", "archived", "starred")),
        _tags_cell(entry.written),
        _tags_cell(suggestion.tag for suggestion in entry.suggestions or ()),
    )


def netscape(entries: Iterable[Entry]) -> Iterator[bytes]:
    """Entries of one folder must come together."""
    yield NETSCAPE_HEAD.encode()
    opened: list[str] = []
    for entry in entries:
        folder, lines = entry.names("folder"), []
        while opened != folder[: len(opened)]:
            lines.append("    " * len(opened) + "</DL><p>\n")
            opened.pop()
        for name in folder[len(opened) :]:
            opened.append(name)
            indent = "    " * len(opened)
            lines.append(f"{indent}<DT><H3>{escape(name, quote=False)}</H3>\n{indent}<DL><p>\n")
        indent = "    " * (len(opened) + 1)
        lines.append(f"{indent}<DT>{_anchor(entry)}\n")
        if entry.remarks:
            lines.append(f"{indent}<DD>{escape(entry.remarks, quote=False)}\n")
        yield "".join(lines).encode()
    yield "".join("    " * depth + "</DL><p>\n" for depth in range(len(opened), -1, -1)).encode()


def _anchor(entry: Entry) -> str:
    document, extras = entry.document, entry.document.extras
    attributes = {
        "HREF": document.url,
        "ADD_DATE": document.date and str(epoch_seconds(document.date)),
        "PRIVATE": "1" if document.private else "0" if entry.public else None,
        "TOREAD": extras.get("unread") and "1",
        "ARCHIVED": extras.get("archived") and "1",
        "STARRED": extras.get("starred") and "1",
        "SHORTCUTURL": extras.get("keyword"),
        "TAGS": comma_list([*entry.all_tags, LINKDING_ARCHIVED if extras.get("archived") else ""]),
        "GRAFFITI_TAGS": comma_list(entry.written),
    }
    shown = " ".join(
        f'{key}="{attribute(str(value))}"' for key, value in attributes.items() if value
    )
    return f"<A {shown}>{escape(document.title or document.url or '', quote=False)}</A>"


def attribute(value: str) -> str:
    return escape(value, quote=False).replace('"', "&quot;")


def pinboard(entries: Iterable[Entry]) -> Iterator[bytes]:
    yield b"["
    for number, entry in enumerate(entries):
        document = entry.document
        time = document.date or ""
        post: dict[str, Any] = {
            "href": document.url,
            "description": document.title or document.url,
            "extended": entry.remarks,
            "time": f"{time}T00:00:00Z" if len(time) == 10 else time,
            "shared": "yes" if entry.public else "no",
            "toread": "yes" if document.extras.get("unread") else "no",
            "tags": " ".join(distinct_tags(map(one_word, entry.all_tags))),
        }
        more = {
            "folder": entry.names("folder"),
            "graffiti_tags": " ".join(map(one_word, entry.written)),
        }
        yield b",\n" if number else b"\n"
        yield json.encode(post | {key: value for key, value in more.items() if value})
    yield b"\n]\n"


WRITERS: dict[str, Callable[[Iterable[Entry]], Iterator[bytes]]] = {
    "jsonl": json_lines,
    "csv": table,
    "netscape": netscape,
    "pinboard": pinboard,
}
# The formats that hold only links, and how each spells a tag.
BOOKMARK_SPELLINGS = {"netscape": without_commas, "pinboard": one_word}
