"""Bringing a registry up to date when it is opened. Each step is one transaction."""

from pathlib import Path

from msgspec.structs import replace

from graffiti_ray.document import Origin
from graffiti_ray.identity import is_inside, is_path_key, is_web_url, path_key, path_of, url_key
from graffiti_ray.store.documents import DocumentStore, Edit
from graffiti_ray.store.labels import bookmark_source
from graffiti_ray.store.places import choose_key, file_exists, rename_source
from graffiti_ray.store.records import Record

UPGRADED_AT = "upgraded at"
HOME = "home"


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


def follow_store(documents: DocumentStore, home: str) -> None:
    """A store that was moved or copied together with its sources goes on with those beside it."""
    with documents.reading() as view:
        if view.value(HOME, str, None) == home:
            return
    with documents.editing() as edit:
        old_home = edit.value(HOME, str, home)
        edit.set_value(HOME, home)

        def moved(name: str) -> str:
            path = path_of(name)
            # A copy inside the original may have been added there.
            is_at_home = is_inside(home, old_home) and is_inside(path, home)
            if is_at_home or not is_inside(path, old_home):
                return name
            path = home + path.removeprefix(old_home)
            return path_key(path) if is_path_key(name) else path

        sources = [(origin, moved(origin.name)) for origin in edit.sources()]
        came = [old.name for old, new in sources if new != old.name and file_exists(new)]
        if not came:
            return
        origins = (replace(old, name=new) if old.name in came else old for old, new in sources)
        edit.set_value("sources", list(dict.fromkeys(origins)))
        for record in filter(None, map(edit.record, range(edit.count("records")))):
            names = (n for n in record.readings if any(is_inside(path_of(n), top) for top in came))
            if renames := {name: moved(name) for name in names if moved(name) != name}:
                _rename(edit, record, renames)


def _rename(edit: Edit, record: Record, renames: dict[str, str]) -> None:
    for old, new in renames.items():
        rename_source(record, old, new)
        if is_path_key(new):
            record.readings[new].modified = 0  # copying need not keep the times
            edit.note_place(new, record)
            edit.forget_place(old)
    if is_path_key(record.key):
        choose_key(edit, record)
    edit.save(record)
