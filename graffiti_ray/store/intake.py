"""Documents coming into the registry and leaving it. Every write is safe to repeat."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from msgspec import Struct, msgpack

from graffiti_ray.document import Document, Origin, fold_tag
from graffiti_ray.identity import digest, document_key, is_web_url, path_key
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.environment import pack_id, unpack_id
from graffiti_ray.store.labels import REVIEW, read_again, set_label
from graffiti_ray.store.records import Link, Record, Text

Outcome = Literal["added", "updated", "unchanged", "repeated", "outdated"]
Field = TypeVar("Field", str, str | None)
OWN_FILE = "own file"  # the source of a document that is a file, wherever that file moves


class Intake(Struct, frozen=True):
    """One reading of one source."""

    origin: Origin
    version: int
    fetch: bool = False  # queue the pages that are missing
    retry: bool = False  # also the dead ones whose pause is not over
    allow_hosts: tuple[str, ...] = ()
    tag: str | None = None  # the followed tag, for a feed
    sound: bool = True  # read whole and undamaged; if not, it takes nothing away


def label_source(origin: Origin, path: str | None) -> str:
    """The source of a document's labels, given the file that it is, if any."""
    if origin.kind in ("feed", "once"):
        return origin.kind
    return OWN_FILE if path and Path(path).is_relative_to(origin.name) else origin.name


def put_documents(
    edit: Edit, intake: Intake, documents: Sequence[Document], first_position: int = 0
) -> list[tuple[Record, Outcome]]:
    # A feed shifts with every new entry, so a place in it means nothing.
    step = intake.origin.kind != "feed"
    return [
        _put(edit, intake, document, (first_position + offset) * step)
        for offset, document in enumerate(documents)
    ]


def _put(edit: Edit, intake: Intake, document: Document, position: int) -> tuple[Record, Outcome]:
    key = document_key(document)
    source = label_source(intake.origin, document.path)
    record = edit.by_key(key)
    if source == OWN_FILE and (record is None or record.state != "live"):
        record = _renamed(edit, document, key) or record
    record = record or edit.new_record(key)
    if record.state != "live" and (source == "feed" or intake.version <= record.version):
        return record, "outdated"

    is_new = not record.fingerprint
    reading = record.readings.get(source)
    repeated = source != "feed" and reading is not None and reading.version == intake.version
    before = None if is_new else _visible(record)
    record.state = "live"
    text = _merge_content(edit, record, document, source, intake.version, position)
    _merge_labels(record, document, source, intake.version, repeated)
    if document.page and record.fetch and record.fetch.status != "ok":
        record.fetch = None  # the page has come by another way
    after = None if is_new else _visible(record)
    edit.save(record, retokenize=before is None or after is None or before[0] != after[0])

    if record.path:
        for fingerprint in _file_fingerprints(document):
            edit.put("files", fingerprint, pack_id(record.id))
    if text.page:
        edit.delete("links", pack_id(record.id))
    elif intake.fetch:
        _queue_link(edit, record, intake)
    if is_new or repeated:
        return record, "added" if is_new else "repeated"
    return record, "unchanged" if before == after else "updated"


def _visible(record: Record) -> tuple:
    labels = {(label.tag, label.state) for label in record.labels().values()}
    return record.words_digest, labels, record.date, record.path, record.private, record.extras


def _merge_content(
    edit: Edit, record: Record, document: Document, source: str, version: int, position: int
) -> Text:
    old = edit.text(record.id) if record.text_digest else Text()
    alone = record.readings.keys() <= {source, REVIEW}
    newer = version > record.version and source != "feed"

    def pick(kept: Field, offered: Field) -> Field:
        if not kept or not offered:
            return kept or offered
        if source == "feed" and alone:
            # Feeds answer in any order, and the result may not depend on it.
            return max(kept, offered, key=lambda value: (len(value), value))
        return offered if newer else kept

    if source == "feed" and alone and record.url and document.url:
        record.url = min(record.url, document.url, key=lambda url: (len(url), url))
    else:
        record.url = pick(record.url, document.url)
    record.title = pick(record.title, document.title)
    record.date = pick(record.date, document.date)
    record.path = pick(record.path, document.path)
    text = Text(pick(old.description, document.description), pick(old.page, document.page))
    if newer and alone:
        # The only source may also empty a field, though not drop a page that was fetched.
        text = Text(document.description, document.page if source == OWN_FILE else text.page)
        record.extras = document.extras
    else:
        record.extras = (
            record.extras | document.extras if newer else document.extras | record.extras
        )
    if newer:
        record.version, record.position = version, position
    edit.set_text(record, text)
    return text


def _merge_labels(
    record: Record, document: Document, source: str, version: int, repeated: bool
) -> None:
    readings = record.readings
    stated = {fold_tag(tag): state for tag, state in document.states.items()}
    written = [tag for tag, state in document.states.items() if state == "written"]
    if stated:
        record.note_written(written)
        holding = record.labels()
        for tag, state in document.states.items():
            label = holding.get(fold_tag(tag))
            if state == "written" and label is None:
                set_label(readings, source, tag, state, version)
            elif state in ("accepted", "rejected") and (label is None or label.state != state):
                set_label(readings, REVIEW, tag, state, version)
    given = [tag for tag in document.tags if stated.get(fold_tag(tag), "given") == "given"]
    replace = source not in ("feed", "once")
    read_again(
        readings,
        source,
        given + written,
        version,
        replace=replace,
        written=record.written,
        read_by=document.tags_read_by,
    )
    reading = readings[source]
    if version >= reading.version or not replace:
        reading.private = document.private or (reading.private and (repeated or not replace))
        reading.gone = False


def _file_fingerprints(document: Document) -> list[bytes]:
    fingerprints = [digest(path_key(document.path))] if document.path else []
    if document.text:
        fingerprints.append(digest("text", document.text))
    if document.title:
        fingerprints.append(digest("title", document.title, document.date or ""))
    return fingerprints


def _renamed(edit: Edit, document: Document, key: str) -> Record | None:
    """The record of this same file under an earlier name or URL, moved to the new key."""
    for fingerprint in _file_fingerprints(document):
        packed = edit.get("files", fingerprint)
        record = edit.record(unpack_id(packed)) if packed else None
        if record is None or record.path is None or record.state == "removed":
            continue
        if record.path == document.path or not Path(record.path).exists():
            edit.delete("keys", digest(record.key))
            edit.put("keys", digest(key), pack_id(record.id))
            record.former_keys = [k for k in (*record.former_keys, record.key) if k != key]
            record.key, record.url = key, document.url
            edit.requeue([record.id])
            return record
    return None


def _queue_link(edit: Edit, record: Record, intake: Intake) -> None:
    if record.url is None or record.path or not is_web_url(record.url):
        return
    last, id = record.fetch, pack_id(record.id)
    if intake.tag and edit.get("links", id):
        return
    # A blocked link costs no request, and this command may allow its host.
    if last is None or intake.retry or last.status == "blocked" or 0 < last.retry_at < time.time():
        link = Link(
            record.id, record.url, intake.tag, intake.allow_hosts, last.failures if last else 0
        )
        edit.put("links", id, msgpack.encode(link))


def retire_missing(edit: Edit, intake: Intake) -> int:
    """After a folder or app was read completely: retire what only it held and no longer has."""
    retired = 0
    for record in list(edit.records()):
        reading = record.readings.get(label_source(intake.origin, record.path))
        if reading is None or reading.gone or reading.version >= intake.version:
            continue
        reading.gone = True
        # A reading of version 0 only notes what Graffiti wrote to a copy.
        if all(other.gone or not other.version for other in record.readings.values()):
            # Its labels stay, so that what was written or rejected holds if it returns.
            record.state, record.version = "retired", intake.version
            retired += 1
        edit.save(record)
    return retired


def remove_documents(edit: Edit, records: Iterable[Record], version: int) -> None:
    """Leave only a tombstone, which keeps feeds and older writes from bringing it back."""
    for record in records:
        if version > record.version:
            edit.delete("texts", pack_id(record.id))
            tombstone = Record(record.id, record.key, "removed", version)
            tombstone.fingerprint, tombstone.change = record.fingerprint, record.change
            tombstone.former_keys = record.former_keys
            tombstone.written = record.written  # the user's files still have these
            edit.save(tombstone)
