"""A Struct in one file that can be mapped: its arrays, then its structure as JSON.

The file ends with the JSON's length. There, an array is its start, its type and its shape.
"""

import math
import mmap
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from graffiti_ray.errors import StoreError

_ALIGNMENT = 64
_LENGTH_BYTES = 8

Buffer = bytes | mmap.mmap


def pack(value: Struct) -> list[Any]:
    """The file's contents in chunks, which share their memory with the arrays."""
    chunks: list[Any] = []
    size = 0

    def add_array(array: np.ndarray) -> tuple[int, str, tuple[int, ...]]:
        nonlocal size
        start, padding = size, -array.nbytes % _ALIGNMENT
        chunks.extend([np.ascontiguousarray(array).ravel().data, bytes(padding)])
        size += array.nbytes + padding
        return start, array.dtype.str, array.shape

    structure = msgspec.json.encode(value, enc_hook=add_array, order="deterministic")
    return [*chunks, structure, len(structure).to_bytes(_LENGTH_BYTES)]


def unpack[Stored](kind: type[Stored], buffer: Buffer) -> Stored:
    """The arrays are read-only views of the buffer."""

    def view_array(_: type, place: Any) -> np.ndarray:
        start, dtype, shape = place
        return np.frombuffer(buffer, dtype, math.prod(shape), start).reshape(shape)

    length = int.from_bytes(buffer[-_LENGTH_BYTES:])
    try:
        structure = buffer[-_LENGTH_BYTES - length : -_LENGTH_BYTES]
        return msgspec.json.decode(structure, type=kind, dec_hook=view_array)
    except ValueError as error:
        raise StoreError(f"The model is damaged ({error}); run `graffiti train` again.") from error


def write(value: Struct, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(pack(value))


def map_file(path: Path) -> mmap.mmap:
    """It stays usable after the file is deleted."""
    try:
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError) as error:
        raise StoreError(f"{path} cannot be read ({error}); run `graffiti train` again.") from error


def read[Stored](kind: type[Stored], path: Path) -> Stored:
    return unpack(kind, map_file(path))
