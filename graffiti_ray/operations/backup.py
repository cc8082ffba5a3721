"""One consistent copy of a store, also while it is in use."""

import shutil
from pathlib import Path

from graffiti_ray.errors import StoreError
from graffiti_ray.files import new_folder
from graffiti_ray.store.layout import FORMAT_FILE, SETTINGS_FILE, Store
from graffiti_ray.store.terms import TermStore

KEPT_AS_THEY_ARE = (SETTINGS_FILE, FORMAT_FILE, ".gitignore")


def back_up(store: Store, destination: Path) -> None:
    """The registry is one snapshot, and all else that matters follows from it.

    Caches and shards stay behind: the copy's first training rebuilds them.
    """
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise StoreError(f"{destination} is not empty: name a new folder for the backup.")
    registry = store.documents.environment
    with new_folder(destination.resolve()) as draft:
        for name in KEPT_AS_THEY_ARE:
            if (store.path / name).exists():
                shutil.copyfile(store.path / name, draft / name)
        copy = Store(draft)
        # The model first, so that it knows no document that the copy lacks.
        if store.model_path.exists():
            folder = copy.models_path / store.model_path.resolve().name
            _copy_writable(store.model_path.resolve(), folder)
            copy.model_path.symlink_to(folder.relative_to(draft))
        registry.copy_to(copy.documents_path)
        if store.terms_path.exists():
            TermStore(store.terms_path).environment.copy_to(copy.terms_path)
        with copy.documents.editing() as edit:
            edit.requeue([record.id for record in edit.records()])


def _copy_writable(folder: Path, destination: Path) -> None:
    """Without the modes, which in a read-only store would keep the copy from being replaced."""
    for file in filter(Path.is_file, folder.rglob("*")):
        (copy := destination / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
