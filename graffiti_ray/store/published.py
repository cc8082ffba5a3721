"""The model in service, and replacing it in one step."""

import os
import shutil
import time
from pathlib import Path

from msgspec import DecodeError, Struct, json

from graffiti_ray.errors import GraffitiError, StoreError
from graffiti_ray.identity import digest
from graffiti_ray.store.baseline import Baseline
from graffiti_ray.store.layout import Store

PUBLISHED_FILE = "published.json"
CHUNK_BYTES = 8 << 20


class Published(Struct):
    version: int
    fingerprint: str  # of all that went into it
    changes: int  # the registry's count when it was collated
    documents: int
    tagged: int
    tags: int
    time: float
    seconds: float = 0  # that training took


class ModelListing(Struct):
    """The files that another host needs of a model."""

    version: int
    folder: str  # within the store
    sizes: dict[str, int]


def read_published(store: Store) -> Published | None:
    return published_in(store.model_path)


def published_in(folder: Path) -> Published | None:
    try:
        return json.decode((folder / PUBLISHED_FILE).read_bytes(), type=Published)
    except FileNotFoundError, NotADirectoryError, DecodeError:
        return None


def model_listing(store: Store, version: int) -> ModelListing | None:
    """Of the model with that version, or with 0 of the one in service."""
    from graffiti_ray.models.parts.folder import INDEX, MANIFEST

    for folder in (store.model_path.resolve(), *store.models_path.glob("*")):
        if (published := published_in(folder)) and version in (0, published.version):
            paths = [folder / MANIFEST, folder / INDEX, *folder.glob("*/**/*")]
            sizes = {str(p.relative_to(folder)): p.stat().st_size for p in paths if p.is_file()}
            return ModelListing(published.version, str(folder.relative_to(store.path)), sizes)
    return None


def model_chunk(store: Store, folder: str, name: str, start: int) -> bytes:
    with (store.path / folder / name).open("rb") as file:
        file.seek(start)
        if chunk := file.read(CHUNK_BYTES):
            return chunk
    raise StoreError(f"{name} of the model was cut while it was being copied.")


def model_fingerprint(store: Store, documents_fingerprint: str) -> str:
    with store.documents.reading() as view:
        encoder = view.encoder_id()
    return digest(documents_fingerprint, json.encode(store.settings.models).decode(), encoder).hex()


def is_current(store: Store) -> bool:
    """Whether training would change nothing."""
    published = read_published(store)
    with store.documents.reading() as view:
        fingerprint = model_fingerprint(store, view.fingerprint())
    return published is not None and published.fingerprint == fingerprint and _loads(store)


def _loads(store: Store) -> bool:
    """Not if the model is damaged, or in another version's format."""
    from graffiti_ray.models.parts.folder import ModelFiles

    try:
        ModelFiles.find(store.model_path)
        Baseline.load(store.model_path)
    except GraffitiError:
        return False
    return True


def withdraw(store: Store) -> None:
    """Take a damaged model out of service."""
    shutil.rmtree(store.model_path.resolve())
    store.model_path.unlink(missing_ok=True)


def new_model_folder(store: Store) -> Path:
    folder = store.models_path / str(time.time_ns())
    folder.mkdir(parents=True)
    return folder


def publish(store: Store, folder: Path, published: Published) -> None:
    (folder / PUBLISHED_FILE).write_bytes(json.encode(published))
    for path in (*folder.rglob("*"), folder):
        descriptor = os.open(path, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)
    previous = store.model_path.resolve()
    if store.model_path.is_dir() and not store.model_path.is_symlink():
        # The store was copied by a tool that follows links.
        previous = store.model_path.rename(store.models_path / f"{folder.name}-copied")
    link = store.models_path / f"{folder.name}.link"
    link.symlink_to(folder.relative_to(store.path))
    link.replace(store.model_path)
    # The previous one stays for a reader that is just loading it.
    for old in store.models_path.iterdir():
        if old not in (folder, previous):
            shutil.rmtree(old, ignore_errors=True)
