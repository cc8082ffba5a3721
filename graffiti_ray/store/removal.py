"""Documents leaving the registry."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from graffiti_ray.identity import is_inside, is_path_key, path_key, path_of
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.environment import pack_id
from graffiti_ray.store.labels import EARLIER, FEED, REVIEW, set_aside
from graffiti_ray.store.merging import Intake
from graffiti_ray.store.places import file_exists, save_after_loss
from graffiti_ray.store.records import Record
from graffiti_ray.store.view import View

LONGEST_BLANK_FILE = 8  # bytes
MANY_POSTS = 5


class Removed(Struct):
    documents: int = 0
    kept: int = 0  # only a copy of these went: another source still has them


def empty_folders(view: View, intake: Intake) -> list[str]:
    """Those below the one just read that held many posts and now hold nothing, as if unmounted."""
    missing = (
        path
        for record in (view.records() if intake.origin.kind == "folder" else ())
        for path in record.paths
        if record.readings[path_key(path)].version < intake.version
        and is_inside(path, intake.origin.name)
    )
    losses = Counter(next(filter(Path.is_dir, Path(path).parents)) for path in missing)
    return sorted(
        str(folder)
        for folder, count in losses.items()
        if count >= MANY_POSTS and not any(folder.iterdir())
    )


def retire_missing(edit: Edit, intake: Intake, spared: Sequence[str] = ()) -> int:
    """After a folder or app was read completely: retire what only it held and no longer has."""
    retired, name = 0, intake.origin.name
    for record in list(edit.records()) if intake.sound else ():
        missing = [
            reading
            for source, reading in record.readings.items()
            if reading.version < intake.version
            and not reading.gone
            and _was_in(source, name)
            and not any(is_inside(path_of(source), folder) for folder in spared)
        ]
        if missing:
            for source in record.files():  # a copy that was deleted whole keeps nothing alive
                if not file_exists(path_of(source)):
                    missing.append(record.readings[source])
            for reading in missing:
                reading.gone = True
            retired += save_after_loss(edit, record, intake.version)
    return retired


def _was_in(source: str, name: str) -> bool:
    """An export that was added by itself is a source of its own, wherever it lies."""
    if is_path_key(source):
        return is_inside(path_of(source), name) and not _is_being_written(path_of(source))
    return source == name or source.startswith(f"{name}#")


def _is_being_written(path: str) -> bool:
    try:
        return os.stat(path).st_size <= LONGEST_BLANK_FILE  # noqa: PTH116
    except OSError:
        return False


def holds_documents(view: View, name: str) -> bool:
    """Whether live documents came from this folder, export or app. Not if it names one post."""
    post = view.at(path_key(name))
    if post and path_key(name) in post.readings:
        return False
    return any(_comes_from(source, name) for record in view.records() for source in record.readings)


def _comes_from(source: str, name: str) -> bool:
    return is_inside(path_of(source), name) or source.startswith(f"{name}#")


def remove_sources(edit: Edit, names: Sequence[str], version: int) -> Removed:
    """Forget what these folders, exports or apps hold. What was rejected there stays rejected."""
    removed = Removed()
    for record in list(edit.all_records()):
        own = [s for s in record.readings if any(_comes_from(s, name) for name in names)]
        if not own:
            continue
        labels = [label for source in own for label in record.readings.pop(source).labels]
        if any(_holds(record, source) for source in record.readings):
            set_aside(record.readings, [label for label in labels if label.state == "rejected"])
            if record.path and path_key(record.path) in own and not record.paths:
                record.path = None
            save_after_loss(edit, record, version)
            removed.kept += 1
        else:
            remove_documents(edit, [record], version)
            removed.documents += record.state == "live"
    for name in names:
        edit.forget_sources(name)
    return removed


def _holds(record: Record, source: str) -> bool:
    reading = record.readings[source]
    if source == FEED:
        return True
    if source in (REVIEW, EARLIER) or reading.gone or not reading.version:
        return False
    return not is_path_key(source) or file_exists(path_of(source))


def remove_documents(
    edit: Edit, records: Iterable[Record], version: int, *, lasting: bool = True
) -> None:
    """Leave only a tombstone. A lasting one keeps feeds and older writes from bringing it back."""
    for record in records:
        if version > record.version:
            edit.delete("texts", pack_id(record.id))
            tombstone = Record(record.id, record.key, "removed", version if lasting else 0)
            tombstone.fingerprint, tombstone.change = record.fingerprint, record.change
            tombstone.former_keys = record.former_keys
            tombstone.written = record.written  # the user's files still have these
            edit.save(tombstone)
