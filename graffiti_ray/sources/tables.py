"""CSV and TSV with a header: Pocket, Raindrop, Instapaper, Annif and anybody's spreadsheet."""

import csv
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from graffiti_ray.document import Document, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.sources.annif import concept, subject_uris
from graffiti_ray.sources.bookmarks import BARE_HOST, bookmark
from graffiti_ray.sources.cleaning import tidy, too_large
from graffiti_ray.sources.dates import shows_day_first
from graffiti_ray.sources.files import SourceFile, UnknownFormatError
from graffiti_ray.sources.netscape import space_hint
from graffiti_ray.sources.records import BadRecordError, Item, date_of, is_true, is_withheld
from graffiti_ray.sources.table_layout import FORMULA, Layout, cell_tags, find_layout, tag_separator

Row = dict[str, str]
ROWS_TO_JUDGE_BY = 20_000
MISSING = ("null", "NULL", "N/A", "n/a", "#N/A", "NA", "NaN", "\\N", "-")
SERIAL_DATE = re.compile(r"[2-6]\d{4}([.,]\d+)?")  # a spreadsheet's count of days
HYPERLINK = re.compile(r'=HYPERLINK\("([^"]+)".*', re.I)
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
        for where, row in _rows(file, layout):
            yield (
                row if isinstance(row, Problem) else concept(row["uri"], row["label"], where, file)
            )
        return
    if "tags" not in layout.columns:
        if field:
            raise SourceError(f"{file.name} has no column called {field}; check --tag-field.")
        file.hint(f"{file.name} has no column called tags; name another with --tag-field.")
    separator, day_first = _conventions(file, layout)
    for where, row in _rows(file, layout):
        if isinstance(row, Problem):
            yield row
            continue
        try:
            yield _document(row, where, file, separator, day_first)
        except BadRecordError as error:
            yield Problem(where, str(error))


def _conventions(file: SourceFile, layout: Layout) -> tuple[str, bool | None]:
    """The tag separator and the date order, which a single cell cannot show."""
    tags, orders = set(), set()
    for _, row in islice(_rows(file, layout), ROWS_TO_JUDGE_BY):
        if not isinstance(row, Problem):
            tags.add(row.get("tags", "")[:1000])
            orders.add(shows_day_first(row.get("date", "")))
    orders.discard(None)
    names, separator = set(layout.names), str(file.options.settings.tag_separator)
    if "subject_uris" in names:
        separator = "uris"
    elif len(layout.tag_columns) > 1:
        separator = ","
    elif "graffiti_tags" in names or (separator == "auto" and {"excerpt", "folder"} <= names):
        separator = ","  # Graffiti's own export, and Raindrop's
    elif separator == "auto" and {"time_added", "status"} <= names:
        separator = "|" if any("|" in cell for cell in tags) else ","  # Pocket
    elif separator == "auto" and (separator := tag_separator(tags)) == " ":
        file.hint(space_hint(file.name))
    elif separator == "," and not any("," in c for c in tags) and any(" " in c for c in tags):
        file.hint(
            f"The tags in {file.name} have no commas, so each cell was taken as one tag;"
            ' if spaces separate them, set tag_separator = " " under [sources].'
        )
    return separator, orders.pop() if len(orders) == 1 else None


def _rows(file: SourceFile, layout: Layout) -> Iterator[tuple[str, Row | Problem]]:
    settings = file.options.settings
    csv.field_size_limit(max(csv.field_size_limit(), settings.max_document_bytes))
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        for line in islice(file.lines(), layout.header_line, None):
            if line is None:
                raise csv.Error
            yield line
        ended = True

    reader = csv.reader(lines(), delimiter=layout.delimiter, skipinitialspace=True)
    header = None
    while True:
        where = f"{file.name}:{layout.header_line + reader.line_num + 1}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise SourceError(f"{where} {too_large(where, settings).cause}.") from error
        if cells is None:
            return
        if ended:
            raise SourceError(f"{where} opens a quote that is never closed; close or remove it.")
        header = header or cells
        if cells == header or not "".join(cells).strip("\x1a \t"):
            continue
        if "".join(cells[len(header) :]).strip():
            cause = f"has more cells than the header; quote any cell that has {layout.delimiter!r}"
            yield where, Problem(where, cause)
            continue
        cells += [""] * (len(layout.names) - len(cells))
        row = {key: _cell(key, cells[index]) for key, index in layout.columns.items()}
        if len(layout.tag_columns) > 1:
            row["tags"] = ",".join(_cell("tags", cells[index]) for index in layout.tag_columns)
        yield where, row


def _cell(field: str, cell: str) -> str:
    if cell.startswith("'") and FORMULA.match(cell):
        return cell[1:].strip()
    cell = cell.strip()
    if field == "date" and SERIAL_DATE.fullmatch(cell):
        moment = datetime(1899, 12, 30) + timedelta(float(cell.replace(",", ".")))
        return moment.isoformat().removesuffix("T00:00:00")
    if field == "url" and (link := HYPERLINK.match(cell)):
        return link[1]
    if field == "url" and cell.startswith("<") and cell.endswith(">"):  # as mail programs quote it
        return cell[1:-1]
    return "" if cell in MISSING and field != "title" else cell


def _document(
    row: Row, where: str, file: SourceFile, separator: str, day_first: bool | None
) -> Document | Problem:
    tags, url, text = row.get("tags", ""), row.get("url", ""), row.get("text", "")
    own = "written" in row
    if not own and PARAGRAPH.match(text):
        from graffiti_ray.text.extract import fragment_text

        text = fragment_text(text)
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
    if not url and not text and ("url" not in row or (own and (document.title or document.text))):
        return tidy(document, where, file.options.settings)
    return bookmark(
        document,
        where,
        file.options.settings,
        written=cell_tags(row.get("written", ""), ","),
        notes=row.get("notes"),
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
