"""One consistent copy of a store, also while it is in use."""

import shutil
import tempfile
from pathlib import Path

from graffiti_ray.errors import StoreError
from graffiti_ray.store.layout import FORMAT_FILE, SETTINGS_FILE, Store
from graffiti_ray.store.terms import TermStore

KEPT_AS_THEY_ARE = (SETTINGS_FILE, FORMAT_FILE, ".gitignore")


def back_up(store: Store, destination: Path) -> None:
    """The registry is one snapshot, and all else that matters follows from it.

    Caches and shards stay behind: the copy's first training rebuilds them.
    """
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise StoreError(f"{destination} is not empty: name a new folder for the backup.")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=destination.parent) as scratch:
        draft = Path(scratch) / "store"
        draft.mkdir(0o700)
        for name in KEPT_AS_THEY_ARE:
            if (store.path / name).exists():
                shutil.copy(store.path / name, draft)
        copy = Store(draft)
        # The model first, so that it knows no document that the copy lacks.
        if store.model_path.exists():
            folder = copy.models_path / store.model_path.resolve().name
            shutil.copytree(store.model_path.resolve(), folder)
            copy.model_path.symlink_to(folder.relative_to(draft))
        store.documents.environment.copy_to(copy.documents_path)
        TermStore(store.terms_path).environment.copy_to(copy.terms_path)
        with copy.documents.editing() as edit:
            edit.requeue([record.id for record in edit.records()])
        draft.replace(destination)
