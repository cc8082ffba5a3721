"""Asking the model about documents, with what the store knows of them."""

from graffiti_ray.document import Document, join_text
from graffiti_ray.identity import document_key
from graffiti_ray.models.suggestion import Query
from graffiti_ray.store.documents import View
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook


def is_untagged(record: Record, book: TagBook) -> bool:
    """A tag that Graffiti wrote counts as a tag here, and an ignored one does not."""
    labels = book.labels(record).values()
    return not any(label.state != "rejected" and book.is_topic(label.tag) for label in labels)


def rejected_tags(record: Record | None, book: TagBook) -> tuple[str, ...]:
    labels = book.labels(record).values() if record else ()
    return tuple(label.tag for label in labels if label.state == "rejected")


def stored_query(view: View, record: Record, book: TagBook) -> Query:
    """Asks for the tags that a stored document lacks."""
    text, labels = view.text(record.id), book.labels(record).values()
    return Query(
        text=join_text(text.description, text.page),
        title=record.title,
        url=record.url,
        given=tuple(book.topics(record)),
        # Graffiti's own tags are no evidence, but need no repeating either.
        rejected=tuple(label.tag for label in labels if label.state in ("rejected", "written")),
        key=record.key,
    )


def document_query(
    view: View | None, document: Document, book: TagBook, given: tuple[str, ...] = ()
) -> Query:
    """Asks about any document, less the tags that a person took off its stored twin."""
    key = document_key(document)
    return Query(
        text=document.text,
        title=document.title,
        url=document.url,
        given=tuple(book.shown(tag) for tag in given),
        rejected=rejected_tags(view.by_key(key) if view else None, book),
        key=key,
    )
