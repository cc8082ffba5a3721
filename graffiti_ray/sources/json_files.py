"""JSON exports: those of bookmark apps and browsers, and any list of records."""

import json
from collections.abc import Iterator
from typing import Any

from graffiti_ray.document import Document, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.sources import chrome, omnivore
from graffiti_ray.sources.bookmarks import bookmark, split_notes
from graffiti_ray.sources.files import SourceFile, UnknownFormatError
from graffiti_ray.sources.records import (
    RECORD_ERRORS,
    TEXT_KEYS,
    URL_KEYS,
    Fields,
    Item,
    date_of,
    first,
    is_private,
    is_true,
    objects_of,
    own_record,
    tags_of,
    text_of,
)

DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
LIST_KEYS = ("bookmarks", "results", "posts", "documents", "entries", "links", "items", "data")


def read(file: SourceFile) -> Iterator[Item]:
    try:
        parsed = DECODER.decode(file.read_text().strip("\ufeff\x1a"))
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
            from graffiti_ray.sources import firefox

            yield from firefox.bookmarks(parsed, file)
            return
        if chrome.is_bookmarks_file(parsed):
            yield from chrome.bookmarks(parsed, file)
            return
        lists = (parsed[key] for key in LIST_KEYS if isinstance(parsed.get(key), list))
        records = [parsed] if "text" in parsed else next(lists, [parsed])
    if not isinstance(records, list) or not _could_be_documents(records):
        raise UnknownFormatError(f"{file.name} holds no records with a url, title or text.")
    folders = _karakeep_lists(parsed)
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
            return _wallabag_entry(fields, where, file)
        if "slug" in fields and "savedat" in fields:
            return omnivore.article(fields, where, file)
        if "createdat" in fields and isinstance(fields.get("content", ""), dict | None):
            return _karakeep_bookmark(fields, where, file, folders or {})
        return own_record(fields, where, file)
    except RECORD_ERRORS as error:
        return Problem(where, str(error))


def pinboard_post(post: Fields, where: str, file: SourceFile) -> Document | Problem:
    """Also Delicious's, whose XML has the same fields."""
    description, notes = split_notes(text_of(post, "extended"))
    tags = first(post, ("tags", "tag"))
    document = Document(
        url=text_of(post, "href"),
        title=text_of(post, "description"),
        description=description,
        tags=tags.split() if isinstance(tags, str) else tags_of(tags),
        date=date_of(post.get("time"), file),
        private=is_private(post.get("private")) or not is_true(post.get("shared", "yes")),
    )
    return bookmark(
        document,
        where,
        file.options.settings,
        written=set(text_of(post, "graffiti_tags").split()) & set(document.tags),
        notes=notes,
        folder=tags_of(post.get("folder")),
        unread=is_true(post.get("toread")),
        shared=is_true(post.get("shared")),
    )


def _wallabag_entry(entry: Fields, where: str, file: SourceFile) -> Document | Problem:
    from graffiti_ray.text.extract import fragment_text
    from graffiti_ray.text.junk import junk_reason

    title, page = text_of(entry, "title"), fragment_text(text_of(entry, "content"))
    failed = page.startswith("wallabag can't retrieve contents") or junk_reason(title, page)
    notes = [note.get("text") for note in objects_of(entry.get("annotations"))]
    document = Document(
        url=text_of(entry, "url"),
        title=title,
        page="" if failed else page,
        tags=tags_of(entry.get("tags")),
        date=date_of(entry.get("created_at"), file),
        private="is_public" in entry and not is_true(entry["is_public"]),
    )
    return bookmark(
        document,
        where,
        file.options.settings,
        notes="\n\n".join(note for note in notes if note and isinstance(note, str)),
        unread=not is_true(entry.get("is_archived")),
        archived=is_true(entry.get("is_archived")),
        starred=is_true(entry.get("is_starred")),
    )


def _karakeep_lists(export: object) -> dict[str, str]:
    lists = objects_of(export.get("lists")) if isinstance(export, dict) else []
    return {str(entry.get("id")): str(entry.get("name") or "") for entry in lists}


def _karakeep_bookmark(
    entry: Fields, where: str, file: SourceFile, lists: dict[str, str]
) -> Document | Problem:
    content = entry["content"] or {}
    document = Document(
        url=text_of(content, "url"),
        title=text_of(entry, "title"),
        page=text_of(content, "text"),
        tags=tags_of(entry.get("tags")),
        date=date_of(entry["createdat"], file),
    )
    if not (document.url or document.page):
        return Problem(where, "is an attachment, not a link or a note", harmless=True)
    names = [lists[id] for id in tags_of(entry.get("lists")) if lists.get(id)]
    return bookmark(
        document,
        where,
        file.options.settings,
        notes=text_of(entry, "note"),
        folder=names[:1],
        lists=names[1:],
        archived=is_true(entry.get("archived")),
    )
