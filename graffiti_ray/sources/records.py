"""A JSON object to a document: Graffiti's own records, Annif's, and those like them."""

import re
from typing import Any

from msgspec import ValidationError, convert

from graffiti_ray.document import Concept, Document, LabelState, Problem
from graffiti_ray.sources.dates import normal_date
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.tidying import tidy

Item = Document | Problem | Concept

URL_KEYS = ("url", "href", "link", "permalink", "address")
TITLE_KEYS = ("title", "name", "headline")
TEXT_KEYS = ("text", "content", "body", "fulltext")
DESCRIPTION_KEYS = ("description", "excerpt", "summary", "abstract")
TAG_KEYS = ("tags", "tag", "tag_names", "labels", "keywords", "subjects", "topics")
DATE_KEYS = ("date", "created", "created_at", "date_added", "time_added", "published", "time")


class BadRecordError(Exception):
    """Its message completes a sentence about the record: "has no URL"."""


def read_record(record: object, where: str, file: SourceFile) -> Document | Problem:
    if not isinstance(record, dict):
        return Problem(where, "is not a JSON object")
    try:
        document = _document({key.lower(): value for key, value in record.items()}, where, file)
    except BadRecordError as error:
        return Problem(where, str(error))
    return tidy(document, where, file.options.settings)


def first(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if (value := record.get(key)) not in (None, "", []):
            return value
    return None


def text_of(record: dict[str, Any], *keys: str) -> str:
    value = first(record, keys)
    if isinstance(value, list | dict):
        raise BadRecordError(f"has a {keys[0]} that is not text")
    return "" if value is None else str(value)


def tags_of(value: object) -> list[str]:
    """From a string with commas, or a list of names or of objects that have one."""
    if isinstance(value, str):
        return re.split(r"[,|;，、]", value)
    tags = []
    for tag in value if isinstance(value, list) else [value]:
        if isinstance(tag, dict) and (name := first(tag, ("uri", "label", "name", "tag"))):
            tag = name
        if isinstance(tag, list | dict):
            raise BadRecordError("has tags that are not a list of names")
        if tag is not None:
            tags.append(str(tag))
    return tags


def is_true(value: object) -> bool:
    return str(value).strip().lower() in ("1", "true", "yes", "y", "on", "x", "private")


def date_of(value: object, file: SourceFile, day_first: bool | None = None) -> str | None:
    """A date that cannot be read costs only the date."""
    order = file.options.settings.date_order
    try:
        return normal_date(value, day_first if order == "auto" else order == "day-first")
    except ValueError:
        start = f"{file.name} has dates that are unreadable or ambiguous"
        if not any(hint.startswith(start) for hint in file.hints):
            file.hint(
                f"{start}, such as {str(value)[:40]!r}, and those documents count as undated; "
                "write them as 2024-01-31, or set date_order under [sources]."
            )
        return None


def _document(record: dict[str, Any], where: str, file: SourceFile) -> Document:
    field = file.options.tag_field
    metadata = record.get("metadata")
    description, page = text_of(record, *DESCRIPTION_KEYS), text_of(record, *TEXT_KEYS)
    if description:  # an export's text is the description and the page together
        page = "" if page == description else page.removeprefix(f"{description}\n\n")
    document = Document(
        url=text_of(record, *URL_KEYS),
        title=text_of(record, *TITLE_KEYS)
        or (text_of(metadata, "title") if isinstance(metadata, dict) else ""),
        description=description,
        page=page,
        tags=tags_of(first(record, (field.lower(),) if field else TAG_KEYS)),
        date=date_of(first(record, DATE_KEYS), file),
        path=text_of(record, "local_path") or None,
        private=is_true(record.get("private")),
    )
    if isinstance(record.get("extras"), dict):
        document.extras = record["extras"]
    if isinstance(record.get("states"), dict):
        try:
            document.states = convert(record["states"], dict[str, LabelState])
        except ValidationError as error:
            raise BadRecordError("has label states that Graffiti does not know") from error
    return document
