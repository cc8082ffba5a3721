"""People's decisions on documents' tags, by one rule for every door."""

import time
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from graffiti_ray.document import Document, LabelState, fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.cleaning import SURROGATE, distinct_tags
from graffiti_ray.store import corrections
from graffiti_ray.store.corrections import Decision
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.layout import Store
from graffiti_ray.store.queries import rejected_tags
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.view import View


class UnknownDocumentError(UsageError):
    """No live document has that ID."""


class Feedback(Struct):
    """Decisions on one document. `clear` takes earlier ones back."""

    # A stored document's ID or name (URL or path), or a document, which is stored if it is new.
    document: int | str | Document
    accept: Sequence[str] = ()
    reject: Sequence[str] = ()
    clear: Sequence[str] = ()


class TagState(Struct):
    tag: str
    state: LabelState


class Receipt(Struct):
    id: int
    name: str
    tags: list[str]  # that the document teaches now
    rejected: list[str]
    labels: list[TagState]
    stored: bool  # False if it was stored only for decisions, and none is left
    undo: Feedback


def give_feedback(store: Store, entries: Sequence[Feedback]) -> list[Receipt]:
    """On return all of it is on disk; on an error, none."""
    with store.documents.editing() as edit:
        book, settings = edit.book(), store.settings.sources
        for entry in entries:
            _require_topics(book, checked_tags(entry.accept, settings))
        return [record_feedback(edit, book, entry, settings) for entry in entries]


def take_back(store: Store, name: str, tags: Sequence[str], decision: Decision) -> Receipt:
    """Clear decisions, unless one of them was never made."""
    with store.documents.editing() as edit:
        record, book = edit.find(name), edit.book()
        decided = corrections.decisions(record, book)
        for tag in checked_tags(tags, store.settings.sources):
            if decided.get(fold_tag(book.shown(tag))) != decision:
                raise UsageError(f"“{tag}” was not {decision} for {name}: nothing to undo.")
        return record_feedback(edit, book, Feedback(record.id, clear=tags), store.settings.sources)


def record_feedback(
    edit: Edit, book: TagBook, feedback: Feedback, settings: SourceSettings
) -> Receipt:
    """Within a transaction, which an error must end. Also takes tags that are not learnt."""
    accept, reject, clear = (
        checked_tags(tags, settings) for tags in (feedback.accept, feedback.reject, feedback.clear)
    )
    named = [{fold_tag(book.shown(tag)) for tag in tags} for tags in (accept, reject, clear)]
    if not any(named):
        raise UsageError("Name a tag to `accept`, `reject` or `clear`.")
    if len(set().union(*named)) < sum(map(len, named)):
        raise UsageError("Name a tag in only one of `accept`, `reject` and `clear`.")
    record = _find_or_store(edit, feedback.document)
    undo = _undoing(record, book, [*accept, *reject, *clear])
    corrections.decide(edit, book, record, {"accepted": accept, "rejected": reject, None: clear})
    if accept and len(record.learnt_tags()) > settings.max_tags:
        raise _too_many_tags(settings)
    stored = not corrections.is_left_over(record)
    if not stored:
        undo.document = replace(edit.document(record), tags=[], states={})
        corrections.discard(edit, record)
    rejected = list(rejected_tags(record, book))
    labels = tag_states(record, book)
    return Receipt(record.id, record.name, book.topics(record), rejected, labels, stored, undo)


def checked_tags(tags: Iterable[str], settings: SourceSettings) -> list[str]:
    """Tidied and limited like the tags that a source gives."""
    tags = list(tags)
    if len(tags) > settings.max_tags:
        raise _too_many_tags(settings)
    for tag in tags:
        if len(tag) > settings.max_tag_length:
            limit = settings.max_tag_length
            raise UsageError(
                f"A tag can have up to {limit} characters (the setting max_tag_length)."
            )
        if not distinct_tags([tag]):
            raise UsageError("A tag cannot be empty.")
        if SURROGATE.search(tag):
            raise UsageError("A tag has bytes that are not text: use UTF-8.")
    return distinct_tags(tags)


def tag_states(record: Record, book: TagBook) -> list[TagState]:
    labels = book.labels(record).values()
    return [TagState(label.tag, label.state) for label in labels if book.is_topic(label.tag)]


def live_record(view: View, id: int) -> Record:
    if (record := view.live(id)) is None:
        raise UnknownDocumentError(f"No stored document has the ID {id}.")
    return record


def _too_many_tags(settings: SourceSettings) -> UsageError:
    return UsageError(f"A document can have up to {settings.max_tags} tags (the setting max_tags).")


def _require_topics(book: TagBook, tags: Iterable[str]) -> None:
    for tag in tags:
        if book.is_ignored(book.shown(tag)):
            raise UsageError(f"“{tag}” is ignored: see `graffiti tags ignore --undo`.")
        if not book.is_topic(book.shown(tag)):
            raise UsageError(f"“{tag}” is not in the vocabulary.")


def _find_or_store(edit: Edit, document: int | str | Document) -> Record:
    """Feedback never replaces the text of a stored document."""
    if isinstance(document, int):
        return live_record(edit, document)
    if isinstance(document, str):
        return edit.find(document)
    record = edit.twin(document)
    if record and record.state == "live":
        return record
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return corrections.store_for_review(edit, replace(document, date=document.date or now))


def _undoing(record: Record, book: TagBook, tags: list[str]) -> Feedback:
    decided, holding = corrections.decisions(record, book), book.labels(record)
    restored: dict[Decision | None, list[str]] = {"accepted": [], "rejected": [], None: []}
    for tag in tags:
        folded = fold_tag(book.shown(tag))
        earlier = decided.get(folded)
        # A decision that a source has since overruled must not come back as the latest.
        restored[earlier if earlier and earlier == holding[folded].state else None].append(tag)
    return Feedback(record.id, *restored.values())
