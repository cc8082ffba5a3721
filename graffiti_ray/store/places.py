"""Where a document's copies are, and what becomes of it when one goes."""

import os

from graffiti_ray.document import Document
from graffiti_ray.identity import digest, path_key, path_of, url_key
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.labels import set_aside
from graffiti_ray.store.records import Record
from graffiti_ray.store.view import View

CLUE_LENGTH = 40  # characters


def file_exists(path: str) -> bool:
    """Also inside an archive that exists, and where there is no telling."""
    try:
        os.stat(path)  # noqa: PTH116
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return True


def modified_ns(path: str | None) -> int:
    try:
        return os.stat(path or "").st_mtime_ns  # noqa: PTH116
    except OSError:
        return 0


def note_text(edit: Edit, record: Record, document: Document) -> None:
    """Every text that a post has had leads to it, so that an old copy is known."""
    texts = [digest("text", document.text)] if document.text else []
    for key in (*texts, *_clues(document)):
        edit.put("files", key, pack_id(record.id))


def _clues(document: Document) -> list[bytes]:
    """An edit seldom changes all three."""
    text, title = document.text, digest("title", document.title, document.date or "")
    return [title, digest("start", text[:CLUE_LENGTH]), digest("end", text[-CLUE_LENGTH:])]


def resembles_a_post(view: View, document: Document) -> bool:
    """A quick guess, from the indexes alone."""
    if document.url and view.by_key(url_key(document.url)):
        return True
    return any(view.get("files", key) for key in (digest("text", document.text), *_clues(document)))


def other_copies(record: Record, source: str) -> list[str]:
    """The sources of those that still exist."""
    held = (other for other in record.files() if not record.readings[other].gone)
    return [other for other in held if other != source and file_exists(path_of(other))]


def rename_source(record: Record, old: str, new: str) -> None:
    reading = record.readings.pop(old)
    reading.former_names = [name for name in (*reading.former_names, old) if name != new]
    if new in record.readings:
        set_aside(record.readings, record.readings.pop(new).labels)
    record.readings[new] = reading
    if record.path and path_key(record.path) == old:
        record.path = None if reading.packed else path_of(new)


def choose_path(record: Record) -> None:
    """Its path stays for as long as that copy does."""
    if (paths := record.paths) and record.path not in paths:
        record.path = paths[0]


def choose_key(edit: Edit, record: Record) -> None:
    """A post is known by its URL unless another has that, and else by its path."""
    holder = edit.by_key(url_key(record.url)) if record.url else None
    if record.url and (holder is None or holder.id == record.id):
        edit.set_key(record, url_key(record.url))
    elif record.path:
        edit.set_key(record, path_key(record.path))


def save_after_loss(edit: Edit, record: Record, version: int) -> bool:
    """Retires it if no source has it any more, and says so."""
    # A reading of version 0 only notes what Graffiti wrote to a copy.
    is_lost = all(reading.gone or not reading.version for reading in record.readings.values())
    retires = is_lost and record.state == "live"
    if retires:
        # Its labels stay, so that what was written or rejected holds if it returns.
        record.state, record.version = "retired", version
    elif record.paths and record.path not in record.paths:
        choose_path(record)
        choose_key(edit, record)
    edit.save(record)
    return retires
