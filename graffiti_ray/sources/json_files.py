"""A JSON file: which app or browser wrote it, or else any list of records."""

import json
from collections.abc import Iterator
from typing import Any

from graffiti_ray.document import Document, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.sources import chrome, firefox, omnivore
from graffiti_ray.sources.files import FILE_MARKS, SourceFile, UnknownFormatError
from graffiti_ray.sources.karakeep import karakeep_bookmark, karakeep_lists
from graffiti_ray.sources.pinboard import pinboard_post
from graffiti_ray.sources.records import (
    RECORD_ERRORS,
    TEXT_KEYS,
    URL_KEYS,
    Item,
    objects_of,
    own_record,
)
from graffiti_ray.sources.wallabag import wallabag_entry

DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
LIST_KEYS = ("bookmarks", "results", "posts", "documents", "entries", "links", "items", "data")


def read(file: SourceFile) -> Iterator[Item]:
    try:
        parsed = DECODER.decode(file.read_text().strip(FILE_MARKS))
    except json.JSONDecodeError as error:
        raise SourceError(
            f"{file.name}:{error.lineno} is cut short or not valid JSON ({error.msg}); export it"
            " again."
        ) from error
    except (ValueError, RecursionError) as error:
        raise SourceError(f"{file.name} is nested too deep or has too long a number.") from error
    records = parsed
    if isinstance(parsed, dict):
        if "jsonfeed.org" in str(parsed.get("version")) or {"feed_url", "items"} <= parsed.keys():
            from graffiti_ray.sources import feeds

            yield from feeds.read(file)
            return
        if "x-moz-place" in str(parsed.get("type")):
            yield from firefox.bookmarks(parsed, file)
            return
        if chrome.is_bookmarks_file(parsed):
            yield from chrome.bookmarks(parsed, file)
            return
        lists = (parsed[key] for key in LIST_KEYS if isinstance(parsed.get(key), list))
        records = [parsed] if "text" in parsed else next(lists, [parsed])
    if not isinstance(records, list) or not _could_be_documents(records):
        raise UnknownFormatError(f"{file.name} holds no records with a url, title or text.")
    folders = karakeep_lists(parsed)
    for number, record in enumerate(records, 1):
        yield read_record(record, f"{file.name}, entry {number}", file, folders)


def _could_be_documents(records: list[Any]) -> bool:
    telling = {*URL_KEYS, *TEXT_KEYS, "title"}
    return not records or any(key.lower() in telling for r in objects_of(records) for key in r)


def read_record(
    record: object, where: str, file: SourceFile, folders: dict[str, str] | None = None
) -> Document | Problem:
    """Each app's records are known by their keys."""
    if not isinstance(record, dict):
        return Problem(where, "is not a JSON object")
    fields = {key.strip().lower(): value for key, value in record.items()}
    try:
        if "href" in fields and ("extended" in fields or "time" in fields or "shared" in fields):
            return pinboard_post(fields, where, file)
        if "tag_names" in fields and "url" in fields:
            from graffiti_ray.sources.linkding import linkding_bookmark

            return linkding_bookmark(fields, where, file.options.settings)
        if "content" in fields and ("is_archived" in fields or "mimetype" in fields):
            return wallabag_entry(fields, where, file)
        if "slug" in fields and "savedat" in fields:
            return omnivore.article(fields, where, file)
        if "createdat" in fields and isinstance(fields.get("content", ""), dict | None):
            return karakeep_bookmark(fields, where, file, folders or {})
        return own_record(fields, where, file)
    except RECORD_ERRORS as error:
        return Problem(where, str(error))
