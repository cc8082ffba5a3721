"""Omnivore's export: lists of articles in JSON, with each one's page and highlights beside them."""

from functools import lru_cache
from pathlib import Path

from graffiti_ray.document import Document, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.sources.bookmarks import bookmark
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import BadRecordError, Fields, date_of, tags_of, text_of

PAGES, HIGHLIGHTS = "content", "highlights"


def article(entry: Fields, where: str, file: SourceFile) -> Document | Problem:
    from graffiti_ray.text.extract import fragment_text
    from graffiti_ray.text.junk import junk_reason

    slug, title = text_of(entry, "slug"), text_of(entry, "title")
    page = fragment_text(_attachment(file, PAGES, f"{slug}.html"))
    document = Document(
        url=text_of(entry, "url"),
        title=title,
        description=text_of(entry, "description"),
        page="" if junk_reason(title, page) else page,
        tags=tags_of(entry.get("labels")),
        date=date_of(entry.get("savedat"), file),
    )
    return bookmark(
        document,
        where,
        file.options.settings,
        notes=_attachment(file, HIGHLIGHTS, f"{slug}.md").strip(),
        archived=text_of(entry, "state").lower() == "archived",
    )


def is_attachment(path: Path) -> bool:
    """Whether a file is part of an article, and so no document of its own."""
    if path.parent.name not in (PAGES, HIGHLIGHTS):
        return False
    top = path.parent.parent
    return _is_export(top, top.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _is_export(folder: Path, changed_at: int) -> bool:
    """`changed_at` only keeps the cache true."""
    return any(folder.glob("metadata_*_to_*.json"))


def _attachment(listing: SourceFile, folder: str, name: str) -> str:
    if listing.path is None or "/" in name:
        return ""
    path = listing.path.parent / folder / name
    try:
        if not path.is_file():
            return ""
        return SourceFile.at(path, listing.options).read_text("max_document_bytes")
    except (SourceError, OSError) as error:
        raise BadRecordError(f"has a file that cannot be read ({error})") from error
