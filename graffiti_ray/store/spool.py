"""Holding a source's documents until it has been read to its end."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from msgspec import msgpack

from graffiti_ray.document import Document
from graffiti_ray.errors import StoreError

decode_documents = msgpack.Decoder(list[Document]).decode


class Spool:
    """Keeps one batch in memory, and the earlier ones in a nameless file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._sizes: list[int] = []
        self._last: list[Document] = []
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def append(self, batch: list[Document]) -> None:
        if self._last:
            try:
                self._file = self._file or TemporaryFile(dir=self._folder)  # noqa: SIM115
                self._sizes.append(self._file.write(msgpack.encode(self._last)))
                self._file.flush()
            except OSError as error:
                raise StoreError(
                    f"Cannot write to {self._folder} ({error.strerror}): if its disk is full, free"
                    " some space and run the command again; nothing that was stored is lost."
                ) from error
        self._last, self._count = batch, self._count + len(batch)

    def batches(self) -> Iterator[list[Document]]:
        """Posts come in batches that double, since each batch is compared with all stored posts."""
        gathered: list[Document] = []
        posts = 0
        for batch in self._as_appended():
            gathered += batch
            is_posts = any(document.path or document.packed_path for document in batch)
            if not is_posts or len(gathered) >= max(posts, 10_000):
                yield gathered
                posts, gathered = posts + len(gathered), []
        if gathered:
            yield gathered

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # a full disk, which has been reported
                self._file.close()

    def _as_appended(self) -> Iterator[list[Document]]:
        if self._file:
            self._file.seek(0)
            yield from map(decode_documents, map(self._file.read, self._sizes))
        yield self._last
