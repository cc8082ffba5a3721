"""A post of Pinboard's JSON. The XML of Pinboard and Delicious has the same fields."""

from graffiti_ray.document import Document, Problem
from graffiti_ray.sources.bookmarks import bookmark, split_notes
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import (
    Fields,
    date_of,
    first,
    is_private,
    is_true,
    tags_of,
    text_of,
)


def pinboard_post(post: Fields, where: str, file: SourceFile) -> Document | Problem:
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
