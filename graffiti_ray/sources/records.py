"""A record with named fields, be it a JSON object or a table's row, to a document."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import ValidationError, convert

from graffiti_ray.document import Concept, Document, LabelState, Problem
from graffiti_ray.sources.cleaning import tidy
from graffiti_ray.sources.dates import normal_date
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.tag_cells import TAG_SEPARATORS, printed_list, tag_name
from graffiti_ray.text.html_limits import HtmlTooComplexError

Item = Document | Problem | Concept
Fields = Mapping[str, Any]

# The names that a field goes by, the most telling first.
URL_KEYS = ("url", "href", "link", "permalink", "address", "website")
TITLE_KEYS = ("title", "name", "headline")
TEXT_KEYS = ("text", "content", "body", "fulltext", "full_text")
DESCRIPTION_KEYS = ("description", "excerpt", "summary", "abstract", "selection")
NOTE_KEYS = ("notes", "note", "comment", "comments")
TAG_KEYS = ("tags", "tag", "tag_names", "labels", "keywords", "subjects", "subject_uris", "topics")
DATE_KEYS = (
    *("date", "created", "created_at", "createdat", "date_added", "time_added", "add_date"),
    *("added", "saved", "saved_date", "published", "published_at", "time", "timestamp"),
)
PRIVATE_KEYS = ("private", "is_private", "draft")
SHARED_KEYS = ("shared", "public", "is_public")
STATUS_KEYS = ("status", "visibility")
WITHHOLDING_KEYS = frozenset((*PRIVATE_KEYS, *SHARED_KEYS, *STATUS_KEYS))
NOT_A_PAGE = re.compile(r"\s*(javascript|place|about|data|chrome):", re.I)
NOT_A_PAGE_CAUSE = "is not a web page"


class BadRecordError(Exception):
    """Its message completes a sentence about the record: "has no URL"."""


RECORD_ERRORS = (BadRecordError, HtmlTooComplexError)


def first(record: Fields, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if key in record and record[key] not in (None, "", []):
            return record[key]
    return None


def text_of(record: Fields, *keys: str) -> str:
    value = first(record, keys)
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise BadRecordError(f"has a {keys[0]} that is not text")
    return "" if value is None else str(value)


def tags_of(value: object, separator: str = "auto") -> list[str]:
    """From one string, or a list of names or of objects that have one."""
    if isinstance(value, str):
        separators = TAG_SEPARATORS if separator == "auto" else separator
        return value.split(next((mark for mark in separators if mark in value), separators[0]))
    tags = []
    for tag in value if isinstance(value, list) else [value]:
        if isinstance(tag, dict) and (name := tag_name(tag)):
            tag = name
        if isinstance(tag, str):
            tags.append(tag)
        elif isinstance(tag, list | dict):
            raise BadRecordError("has tags that are not a list of names")
        elif tag is not None:
            tags.append(str(tag))
    return tags


def objects_of(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def is_true(value: object) -> bool:
    return str(value).strip().lower() in ("1", "1.0", "true", "yes", "y", "on", "x")


def is_private(value: object) -> bool:
    """A spreadsheet says TRUE in its own language, so all but a clear no counts."""
    clear_no = ("", "none", "null", "0", "0.0", "false", "no", "n", "off", "-", "public")
    return str(value).strip().lower() not in (*clear_no, "falsch", "faux", "falso", "onwaar")


def is_withheld(record: Fields) -> bool:
    """Whether any of the usual fields says that a record is not for the public."""
    if WITHHOLDING_KEYS.isdisjoint(record):
        return False
    states = {str(record.get(key)).strip().lower() for key in STATUS_KEYS}
    shared = first(record, SHARED_KEYS)
    return (
        any(is_private(record.get(key)) for key in PRIVATE_KEYS)
        or not states.isdisjoint(("private", "draft", "unlisted"))
        or (shared is not None and not is_true(shared))
    )


def date_of(value: object, file: SourceFile, day_first: bool | None = None) -> str | None:
    """A date that cannot be read costs only the date."""
    order = file.options.settings.date_order
    try:
        return normal_date(value, day_first if order == "auto" else order == "day-first")
    except ValueError:
        file.hint(
            f"Some dates are unreadable or ambiguous, such as {str(value)[:40]!r} in {file.name},"
            " so those documents count as undated; write them as 2024-01-31, or set date_order"
            " under [sources]."
        )
        return None


def _shallow(value: Any, levels: int = 20) -> Any:
    if not levels:
        raise BadRecordError("has extras that are nested too deep")
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _shallow(item, levels - 1)
    return value


def own_record(record: Fields, where: str, file: SourceFile) -> Document | Problem:
    """Graffiti's own records, Annif's, and those like them."""
    field, settings = file.options.tag_field, file.options.settings
    metadata = record.get("metadata")
    description, page = text_of(record, *DESCRIPTION_KEYS), text_of(record, *TEXT_KEYS)
    if description:  # an export's text is the description and the page together
        page = "" if page == description else page.removeprefix(f"{description}\n\n")
    listed = first(record, (field.lower(),) if field else TAG_KEYS)
    tags = printed_list(listed) if isinstance(listed, str) else None
    document = Document(
        url=text_of(record, *URL_KEYS),
        title=text_of(record, *TITLE_KEYS)
        or (text_of(metadata, "title") if isinstance(metadata, dict) else ""),
        description=description,
        page=page,
        tags=tags_of(listed, settings.tag_separator) if tags is None else tags,
        date=date_of(first(record, DATE_KEYS), file),
        path=text_of(record, "local_path") or None,
        private=is_withheld(record),
    )
    if isinstance(record.get("extras"), dict):
        document.extras = _shallow(record["extras"])
    for key in ("notes", "folder"):
        if isinstance(record.get(key), str) and record[key]:
            document.extras[key] = record[key].split("/") if key == "folder" else record[key]
    if isinstance(record.get("states"), dict):
        try:
            document.states = convert(record["states"], dict[str, LabelState])
        except ValidationError as error:
            raise BadRecordError("has label states that Graffiti does not know") from error
    if document.url and not document.page and NOT_A_PAGE.match(document.url):
        return Problem(where, NOT_A_PAGE_CAUSE, harmless=True)
    return tidy(document, where, settings)
