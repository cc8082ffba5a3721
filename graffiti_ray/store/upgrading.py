"""Bringing a registry up to date when it is opened, in one transaction."""

from pathlib import Path

from msgspec.structs import replace

from graffiti_ray.document import Origin
from graffiti_ray.identity import is_web_url, path_key, url_key
from graffiti_ray.store.documents import DocumentStore, Edit
from graffiti_ray.store.labels import bookmark_source
from graffiti_ray.store.records import Record
from graffiti_ray.store.view import UPGRADED_AT


def upgrade(documents: DocumentStore) -> None:
    """From format 1, which had one reading for all copies of a file, and no change log."""
    with documents.reading() as view:
        if view.value(UPGRADED_AT, int, None) is not None:
            return
    with documents.editing() as edit:
        if edit.value(UPGRADED_AT, int, None) is not None:  # another process was first
            return
        edit.set_value(UPGRADED_AT, edit.value("version", int, 0))
        origins: dict[Origin, None] = {}
        folders: set[Path] = set()
        for record in filter(None, map(edit.record, range(edit.count("records")))):
            if record.state == "live":
                origins |= dict.fromkeys(_origins(record))
                if record.path and "own file" in record.readings:
                    post = Path(record.path)
                    folders.add(post.parent.parent if post.stem == "index" else post.parent)
            _upgrade_record(edit, record)
        # It did not note which folders were added. These hold all of their posts.
        tops = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
        origins |= dict.fromkeys(Origin("folder", str(top)) for top in tops)
        edit.set_value("sources", [_as_it_is(origin) for origin in origins])


def _upgrade_record(edit: Edit, record: Record) -> None:
    readings, number = record.readings, record.extras.get("linkding_id")
    if record.path and "own file" in readings:
        readings[path_key(record.path)] = readings.pop("own file")
        edit.note_place(path_key(record.path), record)
    for app in [source for source in readings if number and source.startswith("linkding:")]:
        readings[bookmark_source(app, number)] = readings.pop(app)
        edit.note_place(bookmark_source(app, number), record)
    # Keys have lost their session IDs. Two that have become one are for `check` to find.
    if is_web_url(record.key) and (key := url_key(record.key)) != record.key:
        holder = edit.by_key(key)
        edit.set_key(record, record.key if holder else key)
    edit.save(record)


def _origins(record: Record) -> list[Origin]:
    """A reading of version 0 is of a copy that Graffiti wrote."""
    names = [name for name, reading in record.readings.items() if reading.version]
    paths = [name for name in names if name.startswith("/")]
    return [Origin("app", name) for name in names if name.startswith("linkding:")] + [
        Origin("file", path) for path in paths
    ]


def _as_it_is(origin: Origin) -> Origin:
    return replace(origin, kind="folder") if Path(origin.name).is_dir() else origin
