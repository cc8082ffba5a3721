"""A table's last row that has no line break: whole, or only the start of the stored one?"""

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.errors import SourceError
from graffiti_ray.store.merging import Intake
from graffiti_ray.store.records import Record
from graffiti_ray.store.view import View


def refuse_if_cut(
    view: View, intake: Intake, record: Record, document: Document, source: str
) -> None:
    reading = record.readings.get(source)
    if reading and reading.version == intake.version:  # an earlier row has it too
        reading = None
    if _has_half_a_tag(record, document) or (reading and _lacks_tags(record, document, source)):
        lost = "tags"
    elif reading and _lacks_words(view, record, document):
        lost = "words"
    elif not record.readings and _has_half_a_url(view, intake, document, source):
        lost = "part of its URL"
    else:
        return
    raise SourceError(
        f"{intake.origin.name} ends without a line break and its last row has lost {lost}, so it"
        " seems cut short; if it is whole, end it with a line break."
    )


def _has_half_a_tag(record: Record, document: Document) -> bool:
    shown, had = list(map(fold_tag, document.tags)), record.labels().keys()
    new = [tag for tag in shown if tag not in had]
    return bool(new) and new == shown[-1:] and any(_is_start(new[0], t) for t in had - set(shown))


def _lacks_tags(record: Record, document: Document, source: str) -> bool:
    shown, reading = list(map(fold_tag, document.tags)), record.readings[source]
    own = [fold_tag(label.tag) for label in reading.labels if label.state != "rejected"]
    is_start = len(shown) < len(own) and own[: len(shown)] == shown
    return is_start or (reading.private and not document.private and set(shown) <= set(own))


def _lacks_words(view: View, record: Record, document: Document) -> bool:
    text = view.text(record.id)
    pairs = (
        (document.title, record.title),
        (document.description, text.description),
        (document.page, text.page),
    )
    return any(_is_start(*pair) for pair in pairs)


def _has_half_a_url(view: View, intake: Intake, document: Document, source: str) -> bool:
    """That of a row which this file had, and has no more."""
    return any(
        source in record.readings
        and record.readings[source].version < intake.version
        and record.title == document.title
        and _is_start(document.url or "", record.url or "")
        for record in view.records()
    )


def _is_start(part: str, whole: str) -> bool:
    return 0 < len(part) < len(whole) and whole.startswith(part)
