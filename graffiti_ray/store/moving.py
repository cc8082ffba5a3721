"""A store that was moved or copied together with its sources goes on with those beside it."""

from msgspec.structs import replace

from graffiti_ray.identity import is_inside, is_path_key, path_key, path_of
from graffiti_ray.store.documents import DocumentStore, Edit
from graffiti_ray.store.places import choose_key, file_exists, rename_source
from graffiti_ray.store.records import Record

HOME = "home"


def follow_store(documents: DocumentStore, home: str) -> None:
    """`home` is the folder that holds the store now."""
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
