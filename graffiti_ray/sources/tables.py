"""CSV and TSV with a header: Pocket, Raindrop, Zotero, Annif and anybody's spreadsheet."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from graffiti_ray.document import Document, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.sources.annif import subject_uris
from graffiti_ray.sources.bookmarks import BARE_HOST, bookmark
from graffiti_ray.sources.cleaning import tidy
from graffiti_ray.sources.concepts import concept, in_language_order
from graffiti_ray.sources.dates import shows_day_first
from graffiti_ray.sources.files import SourceFile, UnknownFormatError
from graffiti_ray.sources.records import RECORD_ERRORS, Item, date_of, is_true, is_withheld
from graffiti_ray.sources.table_layout import LABEL_PREFIX, ZOTERO_TAGS, Layout, find_layout
from graffiti_ray.sources.table_rows import Row, rows, seems_cut_short
from graffiti_ray.sources.tag_cells import cell_tags, separator_hint, tag_separator

ROWS_TO_JUDGE_BY = 20_000
PARAGRAPH = re.compile(r"\s*<(?:p|div|h\d|!-- wp:\w+)[\s>]")


def read(file: SourceFile) -> Iterator[Item]:
    field = file.options.tag_field
    layout = find_layout(file.opening, field)
    if layout is None:
        raise UnknownFormatError(
            f"{file.name} has no header with a column called url, title or text; add one,"
            " such as url,title,tags."
        )
    if "uri" in layout.columns:
        return _concepts(file, layout)
    if "tags" not in layout.columns:
        if field:
            raise SourceError(f"{file.name} has no column called {field}; check --tag-field.")
        file.hint(f"{file.name} has no column called tags; name another with --tag-field.")
    return _documents(file, layout)


def _concepts(file: SourceFile, layout: Layout) -> Iterator[Item]:
    columns = [name for name in layout.columns if name.startswith(LABEL_PREFIX)]
    languages = in_language_order([name.removeprefix(LABEL_PREFIX) for name in columns], file)
    for row in rows(file, layout):
        if isinstance(row, Problem):
            yield row
        else:
            labels = [row.cells[LABEL_PREFIX + language] for language in languages]
            yield concept(row.cells["uri"], labels, row.cells.get("notation", ""), row.where, file)


def _documents(file: SourceFile, layout: Layout) -> Iterator[Item]:
    separator, day_first = _conventions(file, layout)
    # In these, a row without a URL is a note or a book. Elsewhere it is a mistake.
    links_only = "url" in layout.columns and not {"graffiti_tags", ZOTERO_TAGS} & {*layout.names}
    earlier_tags: set[str] = set()
    for row in rows(file, layout):
        if isinstance(row, Problem):
            yield row
            continue
        try:
            item = _document(row.cells, row.where, file, separator, day_first, links_only)
        except RECORD_ERRORS as error:
            item = Problem(row.where, str(error))
        if isinstance(item, Document):
            if row.open_end == "tags":
                _refuse_half_a_tag(row, item.tags, earlier_tags)
            item.may_be_cut = row.open_end is not None
            earlier_tags.update(item.tags)
        yield item


def _refuse_half_a_tag(row: Row, tags: list[str], earlier: set[str]) -> None:
    cell = row.cells["tags"]
    if cell.startswith(("[", "<")) and cell.count(cell[0]) > cell.count("]") + cell.count(">"):
        raise seems_cut_short(row.where, "its last list of tags is not closed")
    if not tags or not cell.endswith(last := tags[-1]) or last in earlier:
        return
    longer = [tag for tag in earlier if tag.startswith(last)]
    # "java" is whole beside "javascript" if the row is about Java, and not about JavaScript.
    about = _words(" ".join(row.cells.get(key, "") for key in ("title", "description", "text")))
    if longer and (_words(last) not in about or any(_words(tag) in about for tag in longer)):
        raise seems_cut_short(row.where, f"it ends in “{last}”, the start of “{min(longer)}”")


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[\w+#]+", text.casefold()), ""])


def _conventions(file: SourceFile, layout: Layout) -> tuple[str, bool | None]:
    """The tag separator and the date order, which a single cell cannot show."""
    tags, orders = set(), set()
    with suppress(SourceError):  # the reading itself comes to it, after the rows before it
        for row in islice(rows(file, layout), ROWS_TO_JUDGE_BY):
            if not isinstance(row, Problem):
                tags.add(row.cells.get("tags", "")[:1000])
                orders.add(shows_day_first(row.cells.get("date", "")))
    orders.discard(None)
    return _separator(file, layout, tags), orders.pop() if len(orders) == 1 else None


def _separator(file: SourceFile, layout: Layout, cells: set[str]) -> str:
    names, chosen = set(layout.names), file.options.settings.tag_separator
    if "subject_uris" in names:
        return "uris"
    if len(layout.tag_columns) > 1 or "graffiti_tags" in names:
        return ","
    if chosen != "auto":
        return chosen
    if {"excerpt", "folder"} <= names:  # Raindrop
        return ","
    if {"time_added", "status"} <= names:  # Pocket
        return "|" if any("|" in cell for cell in cells) else ","
    if ZOTERO_TAGS in names:
        return ";"
    separator = tag_separator(cells)
    if hint := separator_hint(file.name, separator, cells):
        file.hint(hint)
    return separator


def _plain(cell: str) -> str:
    if not PARAGRAPH.match(cell):
        return cell
    from graffiti_ray.text.extract import fragment_text

    return fragment_text(cell)


def _document(
    row: dict[str, str],
    where: str,
    file: SourceFile,
    separator: str,
    day_first: bool | None,
    links_only: bool,
) -> Document | Problem:
    tags, url, text = row.get("tags", ""), row.get("url", ""), row.get("text", "")
    notes = row.get("notes", "")
    if "written" not in row:  # Graffiti's own export has them as they were
        text, notes = _plain(text), _plain(notes)
    status, folder = row.get("status", "").lower(), row.get("folder", "")
    document = Document(
        url=f"https://{url}" if BARE_HOST.fullmatch(url) else url,
        title=row.get("title", ""),
        description=row.get("description", ""),
        page=text,
        tags=subject_uris(tags) if separator == "uris" else cell_tags(tags, separator),
        date=date_of(row.get("date"), file, day_first),
        private=is_withheld(row),
    )
    if not url and not text and not links_only:
        return tidy(document, where, file.options.settings)
    return bookmark(
        document,
        where,
        file.options.settings,
        written=cell_tags(row.get("written", ""), ","),
        notes=notes,
        folder=[
            re.sub(r"\\([\\/])", r"\1", name.strip())
            for name in re.findall(r"(?:\\[\\/]|[^/])+", folder)
            if name.strip()
        ],
        unread=is_true(row.get("unread")) or status == "unread",
        archived=is_true(row.get("archived")) or status in ("archive", "archived"),
        starred=is_true(row.get("starred")),
        shared=not document.private and bool(row.get("private") or row.get("shared")),
    )
