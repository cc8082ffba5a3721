"""Asking the model about documents, with what the store knows of them."""

from collections.abc import Sequence

from graffiti_ray.document import Document
from graffiti_ray.identity import document_key
from graffiti_ray.models.suggestion import Query
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.view import View


def is_untagged(record: Record, book: TagBook) -> bool:
    """A tag that Graffiti wrote counts as a tag here, and an ignored one does not."""
    labels = book.labels(record).values()
    return not any(label.state != "rejected" and book.is_topic(label.tag) for label in labels)


def rejected_tags(record: Record, book: TagBook) -> tuple[str, ...]:
    labels = book.labels(record).values()
    return tuple(label.tag for label in labels if label.state == "rejected")


def stored_query(view: View, record: Record, book: TagBook) -> Query:
    """Asks for the tags that a stored document lacks."""
    text, labels = view.text(record.id), book.labels(record).values()
    return Query(
        text=text.joined,
        title=record.title,
        url=record.url,
        given=tuple(book.topics(record)),
        # Graffiti's own tags are no evidence, but need no repeating either.
        rejected=tuple(label.tag for label in labels if label.state in ("rejected", "written")),
        key=record.key,
        public=is_public(record),
    )


def document_query(
    view: View,
    document: Document,
    book: TagBook,
    given: Sequence[str] = (),
    *,
    public: bool = False,
) -> Query:
    """Asks about any document. If it is stored, what is known of it there holds."""
    shown, key = tuple(map(book.shown, given)), own_key(document)
    query = Query(document.text, document.title, document.url, shown, key=key, public=public)
    _add_stored(query, view.twin(document), book)
    return query


def complete_query(view: View, query: Query, book: TagBook) -> None:
    """As `document_query`, in place, for one that came without its document."""
    was_public = query.public  # its source may have been made so since the store last read it
    document = Document(query.url, query.title, page=query.text)
    _add_stored(query, view.by_key(query.key) if query.key else view.twin(document), book)
    query.public = query.public or was_public


def _add_stored(query: Query, twin: Record | None, book: TagBook) -> None:
    """The document's identity, rejections and privacy, as the store has them."""
    if twin and twin.state != "removed":
        query.rejected = tuple(dict.fromkeys((*query.rejected, *rejected_tags(twin, book))))
        query.key, query.public = query.key and twin.key, is_public(twin)


def own_key(document: Document) -> str | None:
    """A stored page or file is not its own evidence. A bare text gets what it was taught."""
    return document_key(document) if document.url or document.path else None


def is_public(record: Record | Document) -> bool:
    """A draft is private only until it is published."""
    return not record.private or bool(record.extras.get("draft"))
