"""A table's rows, each as its known cells."""

import csv
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from graffiti_ray.document import Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.sources.cleaning import too_large
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.table_layout import FORMULA, Layout

MISSING = ("null", "NULL", "N/A", "n/a", "#N/A", "NA", "NaN", "\\N", "-")
SERIAL_DATE = re.compile(r"[2-6]\d{4}([.,]\d+)?")  # a spreadsheet's count of days
HYPERLINK = re.compile(r'=HYPERLINK\("([^"]+)".*', re.I)


class Row(NamedTuple):
    where: str
    cells: dict[str, str]
    # The field in which the file ends, with no quote or line break to show that it is whole.
    open_end: str | None = None


def seems_cut_short(where: str, sign: str) -> SourceError:
    return SourceError(
        f"{where} seems cut short, since {sign}; get the whole file, or if it is whole, end it"
        " with a line break."
    )


def rows(file: SourceFile, layout: Layout) -> Iterator[Row | Problem]:
    fewest = len(layout.names)  # cells in a row so far: people leave out empty ones at the end
    header = None
    for where, cells, line in _records(file, layout):
        header = header or cells
        if cells == header or not "".join(cells).strip("\x1a \t"):
            continue
        if "".join(cells[len(header) :]).strip():
            cause = f"has more cells than the header; quote any cell that has {layout.delimiter!r}"
            yield Problem(where, cause)
            continue
        open_end = None
        if not line.endswith(("\n", "\x1a")):
            if len(cells) < fewest:
                raise seems_cut_short(where, "its last row lacks cells")
            if not line.endswith('"'):
                open_end = _field_at(layout, len(cells) - 1)
        fewest = min(fewest, len(cells))
        cells += [""] * (len(layout.names) - len(cells))
        row = {key: _cell(key, cells[index]) for key, index in layout.columns.items()}
        if len(layout.tag_columns) > 1:
            row["tags"] = ",".join(_cell("tags", cells[index]) for index in layout.tag_columns)
        yield Row(where, row, open_end)


def _records(file: SourceFile, layout: Layout) -> Iterator[tuple[str, list[str], str]]:
    """From the header on: each record's place, its cells and its last line."""
    settings = file.options.settings
    csv.field_size_limit(max(csv.field_size_limit(), settings.max_document_bytes))
    last_line: str | None = ""  # None past the end

    def lines() -> Iterator[str]:
        nonlocal last_line
        for last_line in islice(file.lines(), layout.header_line, None):
            if last_line is None:
                raise csv.Error
            yield last_line
        last_line = None

    reader = csv.reader(lines(), delimiter=layout.delimiter, skipinitialspace=True)
    while True:
        where = f"{file.name}:{layout.header_line + reader.line_num + 1}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise SourceError(f"{where} {too_large(where, settings).cause}.") from error
        if cells is None:
            return
        if last_line is None:
            raise SourceError(
                f"{where} opens a quote that is never closed; close it, or if the file is cut"
                " short, get it again."
            )
        yield where, cells, last_line


def _field_at(layout: Layout, index: int) -> str:
    fields = (field for field, column in layout.columns.items() if column == index)
    return "tags" if index in layout.tag_columns else next(fields, "other")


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
