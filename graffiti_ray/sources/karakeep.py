"""Karakeep's JSON export: bookmarks, and the lists that they are in."""

from graffiti_ray.document import Document, Problem
from graffiti_ray.sources.bookmarks import bookmark
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import (
    Fields,
    date_of,
    is_true,
    objects_of,
    tags_of,
    text_of,
)


def karakeep_lists(export: object) -> dict[str, str]:
    """Their names by their IDs."""
    lists = objects_of(export.get("lists")) if isinstance(export, dict) else []
    return {str(entry.get("id")): str(entry.get("name") or "") for entry in lists}


def karakeep_bookmark(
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
