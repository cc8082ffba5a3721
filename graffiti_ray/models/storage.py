"""A model on disk: JSON for its structure, and one mapped file for all its arrays."""

import math
import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import offsets_of
from graffiti_ray.errors import StoreError
from graffiti_ray.text.tokenizer import TOKENIZER_VERSION

MODEL_FORMAT = 1
MANIFEST = "model.json"
ARRAYS = "arrays.bin"
_ALIGNMENT = 64

Stored = TypeVar("Stored")


class Strings(Struct):
    """Many strings, of which only the few that are shown get decoded."""

    offsets: np.ndarray
    utf8: np.ndarray

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        encoded = [string.encode(errors="replace") for string in strings]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls(offsets_of(lengths), np.frombuffer(b"".join(encoded), np.uint8))

    def __getitem__(self, index: int) -> str:
        return self.utf8[self.offsets[index] : self.offsets[index + 1]].tobytes().decode()


class _Manifest(Struct):
    format: int
    tokenizer: int = 0
    model: msgspec.Raw = msgspec.Raw(b"null")


def save(model: Struct, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / ARRAYS).open("wb") as file:

        def write_array(array: np.ndarray) -> tuple[int, str, tuple[int, ...]]:
            start = file.tell()
            file.write(np.ascontiguousarray(array).ravel().data)
            file.write(bytes(_ALIGNMENT - file.tell() % _ALIGNMENT))
            return start, array.dtype.str, array.shape

        body = msgspec.json.encode(model, enc_hook=write_array, order="deterministic")
    manifest = _Manifest(MODEL_FORMAT, TOKENIZER_VERSION, msgspec.Raw(body))
    (directory / MANIFEST).write_bytes(msgspec.json.encode(manifest))


def load(kind: type[Stored], directory: Path) -> Stored:
    """The result stays usable after the directory is deleted."""
    try:
        manifest = msgspec.json.decode((directory / MANIFEST).read_bytes(), type=_Manifest)
        _check_version(manifest, directory)
        with (directory / ARRAYS).open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

        def read_array(_: type, place: Any) -> np.ndarray:
            start, dtype, shape = place
            return np.frombuffer(mapped, dtype, math.prod(shape), start).reshape(shape)

        return msgspec.json.decode(manifest.model, type=kind, dec_hook=read_array)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise StoreError(
            f"The model in {directory} cannot be read ({error}); run `graffiti train` again."
        ) from error


def _check_version(manifest: _Manifest, directory: Path) -> None:
    if manifest.format > MODEL_FORMAT or manifest.tokenizer > TOKENIZER_VERSION:
        raise StoreError(
            f"The model in {directory} has format {manifest.format}.{manifest.tokenizer}, newer "
            f"than this Graffiti's {MODEL_FORMAT}.{TOKENIZER_VERSION}; upgrade Graffiti."
        )
    if (manifest.format, manifest.tokenizer) != (MODEL_FORMAT, TOKENIZER_VERSION):
        raise StoreError(f"The model in {directory} is too old; run `graffiti train` again.")
