"""An entry of wallabag's JSON export."""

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


def wallabag_entry(entry: Fields, where: str, file: SourceFile) -> Document | Problem:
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
