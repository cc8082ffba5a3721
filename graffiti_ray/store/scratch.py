"""Places for documents that are not stored yet, or never will be."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from msgspec import msgpack

from graffiti_ray.document import Document, Origin, fold_tag
from graffiti_ray.errors import StoreError
from graffiti_ray.store.documents import DocumentStore, Edit
from graffiti_ray.store.intake import Intake, put_documents
from graffiti_ray.store.tag_book import count_tags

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


class _Abandoned(Exception):
    """Ends a transaction without committing it."""


@contextmanager
def scratch_registry() -> Iterator[Edit]:
    """An empty registry that lasts for the block. Nothing in it is ever committed."""
    with TemporaryDirectory(prefix="graffiti-") as folder:
        documents = DocumentStore(Path(folder) / "documents")
        with suppress(_Abandoned), documents.editing() as edit:
            yield edit
            raise _Abandoned


def distinct_documents(batches: Iterable[tuple[Origin, list[Document]]]) -> list[Document]:
    """Merged as a store would merge them, in order of arrival. Tags are spelled alike."""
    intakes: dict[Origin, Intake] = {}
    positions: Counter[Origin] = Counter()
    with scratch_registry() as edit:
        for origin, batch in batches:
            intake = intakes.setdefault(origin, Intake(origin, len(intakes) + 1))
            put_documents(edit, intake, batch, positions[origin])
            positions[origin] += len(batch)
        documents = [edit.document(record) for record in edit.records()]
    spellings = count_tags(document.tags for document in documents)
    for document in documents:
        document.tags = [spellings[fold_tag(tag)][0] for tag in document.tags]
    return documents
