"""The files of a model: a manifest, an index of the whole collection, and one for each part."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from graffiti_ray.errors import NoModelError, StoreError
from graffiti_ray.models import storage
from graffiti_ray.models.parts.router import Router
from graffiti_ray.settings.models import ModelSettings
from graffiti_ray.text.tokenizer import TOKENIZER_VERSION

MODEL_FORMAT = 2
MANIFEST = "model.json"
INDEX = "index.bin"
PARTS = "parts"
LEARNT = "saved-learnt.bin"  # only in a model that was saved after learning


class Manifest(Struct):
    format: int
    tokenizer: int = 0
    sizes: dict[str, int] = {}  # of the other files, so that a cut one shows before it is needed


class Index(Struct):
    """What belongs to the collection as a whole."""

    tags: list[str]  # sorted by their folded form
    uris: list[str] | None
    tagged: list[int]  # each part's tagged documents
    settings: ModelSettings
    router: Router | None  # none for a single part


def part_name(number: int) -> str:
    return f"{PARTS}/{number}.bin"


def write_manifest(folder: Path, parts: int) -> None:
    """Last of all: it makes the folder a model."""
    names = [INDEX, *map(part_name, range(parts))]
    sizes = {name: (folder / name).stat().st_size for name in names}
    manifest = Manifest(MODEL_FORMAT, TOKENIZER_VERSION, sizes)
    (folder / MANIFEST).write_bytes(msgspec.json.encode(manifest))


@dataclass
class ModelFiles:
    """Mapped, so only the pages in use are read, and the folder may be deleted."""

    contents: dict[str, storage.Buffer]
    folder: Path | None = None  # where they were opened

    @classmethod
    def find(cls, root: Path) -> ModelFiles:
        """In a store, a folder with a `.graffiti` store in it, or a model directory."""
        for link in (root / "model", root / ".graffiti" / "model", root):
            while True:
                directory = link.resolve()
                try:
                    if (directory / MANIFEST).is_file():
                        return cls.open(directory)
                except StoreError:
                    if link.resolve() == directory:
                        raise
                if link.resolve() == directory:  # or else a newer model was just published
                    break
        raise NoModelError(f"There is no model in {root}; run `graffiti train` first.")

    @classmethod
    def open(cls, folder: Path) -> ModelFiles:
        try:
            manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        except (OSError, ValueError) as error:
            raise _unreadable(folder, str(error)) from error
        _check_version(manifest, folder)
        parts = map(part_name, range(len(manifest.sizes) - 1))
        contents: dict[str, storage.Buffer] = {}
        for name in (INDEX, *parts):
            contents[name] = storage.map_file(folder / name)
            if len(contents[name]) != manifest.sizes.get(name):
                raise _unreadable(folder, f"{name} has the wrong size")
        return cls(contents, folder)

    @property
    def parts(self) -> list[storage.Buffer]:
        return [self.contents[part_name(number)] for number in range(len(self.contents) - 1)]

    def write(self, folder: Path, learnt: bytes) -> None:
        (folder / PARTS).mkdir(parents=True, exist_ok=True)
        # Unlinked and not overwritten, since a loaded model may have them mapped.
        old_parts = (folder / PARTS).glob("[0-9]*.bin")
        for old in (folder / MANIFEST, folder / INDEX, folder / LEARNT, *old_parts):
            old.unlink(missing_ok=True)
        for name, content in self.contents.items():
            (folder / name).write_bytes(content)
        if learnt:
            (folder / LEARNT).write_bytes(learnt)
        write_manifest(folder, len(self.contents) - 1)

    def __reduce__(self) -> tuple[type, tuple[dict[str, bytes]]]:
        return ModelFiles, ({name: content[:] for name, content in self.contents.items()},)


def _unreadable(folder: Path, cause: str) -> StoreError:
    return StoreError(
        f"The model in {folder} cannot be read ({cause}); run `graffiti train` again."
    )


def _check_version(manifest: Manifest, folder: Path) -> None:
    if manifest.format > MODEL_FORMAT or manifest.tokenizer > TOKENIZER_VERSION:
        raise StoreError(
            f"The model in {folder} has format {manifest.format}.{manifest.tokenizer}, newer "
            f"than this Graffiti's {MODEL_FORMAT}.{TOKENIZER_VERSION}; upgrade Graffiti."
        )
    if (manifest.format, manifest.tokenizer) != (MODEL_FORMAT, TOKENIZER_VERSION):
        raise StoreError(f"The model in {folder} is too old; run `graffiti train` again.")
