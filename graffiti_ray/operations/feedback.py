"""Writing people's decisions to the registry."""

import time
from typing import Literal

from graffiti_ray.document import Document, Origin, fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import document_key
from graffiti_ray.store.corrections import review
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.intake import Intake, put_documents
from graffiti_ray.store.labels import REVIEW
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.web.messages import Feedback, Receipt
from graffiti_ray.web.replies import Refusal

ORIGIN = Origin("once", "HTTP API")


def record_feedback(
    edit: Edit, book: TagBook, feedback: Feedback, document: Document | None
) -> Receipt:
    """`document` is what the feedback describes, unless it has an ID."""
    decisions: dict[Literal["accepted", "rejected"] | None, list[str]] = {
        "accepted": feedback.accept,
        "rejected": feedback.reject,
        None: feedback.clear,
    }
    named = [{fold_tag(book.shown(tag)) for tag in tags} for tags in decisions.values()]
    if len(set().union(*named)) < sum(map(len, named)):
        raise UsageError("Name a tag in only one of `accept`, `reject` and `clear`.")
    record = _find(edit, feedback.id) if document is None else _keep(edit, document)
    undo = _undoing(record, book, [tag for tags in decisions.values() for tag in tags])
    for state, tags in decisions.items():
        if tags:
            review(edit, record, tags, state)
    return Receipt(record.id, book.topics(record), undo)


def _find(edit: Edit, id: int | None) -> Record:
    record = None if id is None else edit.record(id)
    if record is None or record.state != "live":
        raise Refusal(404, f"No stored document has the ID {id}.")
    return record


def _keep(edit: Edit, document: Document) -> Record:
    """The stored document, whose text a request never replaces, or else a new one."""
    record = edit.by_key(document_key(document))
    if record and record.state == "live":
        return record
    document.date = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    [(record, _)] = put_documents(edit, Intake(ORIGIN, edit.next_version()), [document])
    return record


def _undoing(record: Record, book: TagBook, tags: list[str]) -> Feedback:
    reading, holding = record.readings.get(REVIEW), book.labels(record)
    decided = (
        {fold_tag(book.shown(label.tag)): label for label in reading.labels} if reading else {}
    )
    undo = Feedback(id=record.id)
    for tag in tags:
        folded = fold_tag(book.shown(tag))
        earlier = decided.get(folded)
        # A decision that a source has since overruled must not come back as the latest.
        if earlier is None or earlier.state != holding[folded].state:
            undo.clear.append(tag)
        else:
            (undo.accept if earlier.state == "accepted" else undo.reject).append(tag)
    return undo
