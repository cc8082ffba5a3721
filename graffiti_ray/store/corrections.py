"""What a person decided about a document's tags."""

from collections.abc import Iterable, Mapping
from typing import Literal

from graffiti_ray.document import Document, Origin, fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.intake import put_documents
from graffiti_ray.store.labels import REVIEW, Reading, set_label
from graffiti_ray.store.merging import Intake
from graffiti_ray.store.records import Record
from graffiti_ray.store.removal import remove_documents
from graffiti_ray.store.tag_book import TagBook

Decision = Literal["accepted", "rejected"]
FEEDBACK = Origin("once", "feedback")


def decide(
    edit: Edit, book: TagBook, record: Record, tags: Mapping[Decision | None, Iterable[str]]
) -> None:
    """Accept or reject tags for a document. Under None are the decisions to take back."""
    version = edit.next_version()
    for state, named in tags.items():
        for tag in named:
            for name in _stored_names(book, record, tag):
                set_label(record.readings, REVIEW, name, state, version)
    edit.save(record)


def _stored_names(book: TagBook, record: Record, tag: str) -> Iterable[str]:
    """A decision also holds for the document's tags that were merged into this one."""
    if not fold_tag(tag):
        raise UsageError("A tag cannot be empty.")
    shown = book.shown(tag.strip())
    names = {fold_tag(shown): book.uris.get(shown, shown)} | {
        folded: label.tag
        for folded, label in record.labels().items()
        if fold_tag(book.shown(label.tag)) == fold_tag(shown)
    }
    return names.values()


def decisions(record: Record, book: TagBook) -> dict[str, Decision]:
    """By folded shown tag, also those that a source has since overruled."""
    reading = record.readings.get(REVIEW)
    return {
        fold_tag(book.shown(label.tag)): "accepted" if label.state == "accepted" else "rejected"
        for label in (reading.labels if reading else ())
    }


def store_for_review(edit: Edit, document: Document) -> Record:
    """A new document gets no source but the decisions, so it lasts only as long as they do."""
    [(record, _)] = put_documents(edit, Intake(FEEDBACK, edit.next_version()), [document])
    if record.readings.keys() == {FEEDBACK.kind} and not document.tags:
        record.readings = {REVIEW: Reading(0, [], private=record.private, gone=True)}
    return record


def is_left_over(record: Record) -> bool:
    """Whether it has neither a source nor a decision."""
    return record.readings.keys() == {REVIEW} and not record.readings[REVIEW].labels


def discard(edit: Edit, record: Record) -> None:
    remove_documents(edit, [record], edit.next_version(), lasting=False)
