"""Documents as Python programs have them: texts, dicts and data frames."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from graffiti_ray.document import Document, Problem, fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import document_key
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources import records
from graffiti_ray.sources.cleaning import SURROGATE, tidy
from graffiti_ray.sources.dates import normal_date
from graffiti_ray.store.queries import own_key

ONE_ROW = "The document"  # as an error names it
COLUMNS = "url, title, text, tags and date"
EMPTY_CELLS = ("nan", "NaT", "<NA>")
CONTENT_KEYS = {*records.URL_KEYS, *records.TITLE_KEYS, *records.TEXT_KEYS}
CONTENT_KEYS |= set(records.DESCRIPTION_KEYS)


class _BadValue(Exception):
    """Its message completes a sentence about the row."""


def numbered_rows(rows: Any) -> Iterator[tuple[str, Any]]:
    """Each row, with the name by which an error points to it."""
    if hasattr(rows, "iterrows"):  # pandas
        labelled: Iterable[tuple[Any, Any]] = zip(rows.index, rows.to_dict("records"), strict=True)
    elif hasattr(rows, "to_dicts"):  # Polars
        labelled = enumerate(rows.to_dicts())
    elif hasattr(rows, "iloc"):  # one column of pandas
        labelled = rows.items()
    elif isinstance(rows, str | bytes | Mapping | os.PathLike) or not isinstance(rows, Iterable):
        raise UsageError(
            f"Give a list of texts or of dicts, or a DataFrame, and not one {type(rows).__name__}."
        )
    else:
        labelled = enumerate(rows)
    return ((f"Row {label}", row) for label, row in labelled)


def read_row(where: str, row: Any, *, labelled: bool) -> Document:
    """Unless `labelled`, only what the models read: the text, the title and the URL."""
    try:
        if isinstance(row, Document):
            return row
        if not isinstance(row, Mapping):
            return Document(page=_text(row, "text", required=True))
        fields = {str(name).strip().lower(): value for name, value in row.items()}
        if CONTENT_KEYS.isdisjoint(fields):
            raise _BadValue(f"has no text, title or URL: name the columns {COLUMNS}")
        document = Document(
            url=_text(_first(fields, records.URL_KEYS), "URL") or None,
            title=_text(_first(fields, records.TITLE_KEYS), "title"),
            description=_text(_first(fields, records.DESCRIPTION_KEYS), "description"),
            page=_text(_first(fields, records.TEXT_KEYS, ""), "text", required=True),
        )
        # An export's text is the description and the page together.
        if document.description:
            page = f"{document.page}\n\n".removeprefix(f"{document.description}\n\n")
            document.page = page.removesuffix("\n\n")
        if labelled:
            document.tags = _tags(_first(fields, records.TAG_KEYS))
            document.date = _date(_first(fields, records.DATE_KEYS))
            present = {name: value for name, value in fields.items() if not _is_missing(value)}
            document.private = records.is_withheld(present)
        return document
    except _BadValue as error:
        raise UsageError(f"{where} {error}.") from None


def read_tags(where: str, value: Any) -> list[str]:
    try:
        return _tags(value)
    except _BadValue as error:
        raise UsageError(f"{where} {error}.") from None


def read_documents(rows: Any, tags: Any = None) -> list[Document]:
    """As a file's reader would give them. `tags` has a list for each row."""
    named = list(numbered_rows(rows))
    documents = [read_row(where, row, labelled=True) for where, row in named]
    if tags is not None:
        if hasattr(tags, "columns") or getattr(tags, "ndim", 1) > 1:
            raise UsageError(
                "Give a list of tags for each text; GraffitiClassifier takes a matrix."
            )
        tag_lists = [read_tags(where, value) for where, value in numbered_rows(tags)]
        if len(tag_lists) != len(documents):
            raise UsageError(
                f"There are {len(documents):,} texts and {len(tag_lists):,} lists of tags:"
                " give one list for each text."
            )
        for document, tag_list in zip(documents, tag_lists, strict=True):
            document.tags = tag_list
    return [
        _tidied(where, document)
        for (where, _), document in zip(named, documents, strict=True)
        if document.url or document.title.strip() or document.text.strip()  # an empty row
    ]


def read_query(where: str, row: Any) -> Query:
    if isinstance(row, Query):
        return row
    document = read_row(where, row, labelled=False)
    given = read_tags(where, _listed(row.get("given", ()))) if isinstance(row, dict) else ()
    return Query(document.text, document.title, document.url, given, key=own_key(document))


def read_example(row: dict[str, Any], tags: Sequence[str], rejected: Sequence[str]) -> Example:
    document = read_row(ONE_ROW, row | {"tags": _listed(tags)}, labelled=True)
    example = as_example(_tidied(ONE_ROW, document))
    example.rejected = read_tags(ONE_ROW, _listed(rejected))
    if any(map(SURROGATE.search, example.rejected)):
        raise UsageError(f"{ONE_ROW} has bytes that are not text in a rejected tag; use UTF-8.")
    if not set(map(fold_tag, example.tags)).isdisjoint(map(fold_tag, example.rejected)):
        raise UsageError("Name a tag in only one of `tags` and `rejected`.")
    return example


def as_example(document: Document) -> Example:
    key, text = document_key(document), document.text
    return Example(key, text, document.title, document.url, document.date, document.tags)


def _listed(tags: Sequence[str]) -> Sequence[str]:
    return [tags] if isinstance(tags, str) else tags


def _tidied(where: str, document: Document) -> Document:
    result = tidy(document, where, SourceSettings())
    if isinstance(result, Problem):
        raise UsageError(f"{where} {result.cause}.")
    return result


def _first(fields: Mapping[str, Any], keys: tuple[str, ...], default: Any = None) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), default)


def _is_missing(value: Any) -> bool:
    """None, or one of the marks that numpy and pandas leave in an empty cell."""
    return value is None or (not isinstance(value, Iterable) and str(value) in EMPTY_CELLS)


def _text(value: Any, name: str, *, required: bool = False) -> str:
    if isinstance(value, str):
        return str(value)
    if not _is_missing(value):
        raise _BadValue(f"has a {name} of the type {type(value).__name__}, which must be a string")
    if required:
        raise _BadValue(f'has {value!r} for its {name}: drop the row, or fill it with fillna("")')
    return ""


def _tags(value: Any) -> list[str]:
    if value is None:
        return []
    if isinstance(value, str):
        return [tag for tag in records.tags_of(value) if tag.strip()]
    if _is_missing(value):
        raise _BadValue(f'has {value!r} for its tags: if it has none, fill it with fillna("")')
    if isinstance(value, bytes | Mapping) or not isinstance(value, Iterable):
        raise _BadValue(f"has tags of the type {type(value).__name__}, which must be a list")
    tags = list(value)
    for tag in tags:
        if not isinstance(tag, str):
            raise _BadValue(f"has the tag {tag!r}, which must be a string")
    return sorted(tags) if isinstance(value, set | frozenset) else list(map(str, tags))


def _date(value: Any) -> str | None:
    try:
        return None if _is_missing(value) else normal_date(value)
    except ValueError:
        raise _BadValue(f"has the unclear date {value!r}: write it as 2024-01-31") from None
