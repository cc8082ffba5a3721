"""The options that each source was read with. Without them, it would seem to have lost its tags."""

from collections.abc import Iterable

from graffiti_ray.document import Origin
from graffiti_ray.sources.folder_options import FolderOptions
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.store.layout import Store
from graffiti_ray.store.view import View


def remembered(store: Store) -> FolderOptions:
    with store.documents.reading() as view:
        return _kept(view, _home(store))


def remember(store: Store, origins: Iterable[Origin], options: ReadOptions) -> None:
    choices, home = (options.tag_field, options.folders_as_tags), _home(store)
    paths = [origin.name for origin in origins if origin.kind in ("file", "folder")]
    if paths and choices != (None, None):
        with store.documents.editing() as edit:
            edit.set_value("as added", (home, _kept(edit, home).choosing(paths, *choices)))


def _home(store: Store) -> str:
    return str(store.path.resolve().parent)


def _kept(view: View, home: str) -> FolderOptions:
    old_home, kept = view.value("as added", tuple[str, FolderOptions], (home, FolderOptions()))
    return kept if old_home == home else kept.moved(old_home, home)  # a blog moves with its store
