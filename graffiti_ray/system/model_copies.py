"""A host's copies of the published models. Hosts share no disk, so they come in chunks."""

import shutil
from pathlib import Path
from typing import Protocol

from graffiti_ray.files import locked
from graffiti_ray.store.published import ModelListing

MODELS_KEPT = 3  # a page can wait in the queue for longer than a model is in service


class ModelSource(Protocol):
    def listing(self, version: int) -> ModelListing | None:
        """Of that version, or with 0 of the one in service, if the head has it."""

    def chunk(self, folder: str, name: str, start: int) -> bytes: ...


class ModelCopies:
    """All the actors of a host share them."""

    def __init__(self, host_folder: Path, source: ModelSource) -> None:
        self._path = host_folder / "models"
        self._source = source

    def folder(self, version: int) -> tuple[int, Path] | None:
        """The copy of that version, or with 0 of the one in service, and which version that is."""
        self._path.mkdir(parents=True, exist_ok=True)
        with locked(self._path.with_suffix(".lock")):
            if (listing := self._source.listing(version)) is None:
                kept = sorted(self._path.glob(f"{version}-*"))
                return (version, kept[-1]) if kept else None
            # Versions start again if the head's models are deleted, but its folders' names do not.
            folder = self._path / f"{listing.version}-{Path(listing.folder).name}"
            if not folder.exists():
                self._copy(listing, folder)
        return listing.version, folder

    def _copy(self, listing: ModelListing, folder: Path) -> None:
        draft = self._path / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        for name, size in listing.sizes.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            with (draft / name).open("wb") as file:
                while file.tell() < size:
                    file.write(self._source.chunk(listing.folder, name, file.tell()))
        draft.rename(folder)
        folders = sorted(self._path.glob("*/"), key=lambda path: path.stat().st_mtime)
        for old in folders[:-MODELS_KEPT]:
            shutil.rmtree(old)
