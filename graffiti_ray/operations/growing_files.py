"""A large JSON Lines file that has only grown since it was added is read from where it ended."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from graffiti_ray.document import Document
from graffiti_ray.errors import SourceError
from graffiti_ray.identity import digest, document_key
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.merging import Intake
from graffiti_ray.store.view import View

LEAST_BYTES = 1 << 20
MOST_NEW_BYTES = 8 << 20
CHUNK_BYTES = 1 << 20


class Checkpoint(Struct):
    size: int
    digest: bytes  # of the options and of so many bytes
    ids: list[int]  # a line's document each
    change_count: int


class GrowingFile:
    """In any doubt it gives nothing, and the whole file is read."""

    def __init__(self, intake: Intake, options: ReadOptions) -> None:
        origin = intake.origin
        self._origin, self._options, self._path = origin, options, Path(origin.name)
        self._name = f"checkpoint/{digest(origin.name).hex()}"
        self._hash = sha256(repr((options, intake.fetch)).encode(errors="replace"))
        self._size = self._lines = 0
        self.is_json_lines = origin.kind == "file" and self._path.suffix in (".jsonl", ".ndjson")
        self._status = self._current_status() if self.is_json_lines else (0, 0)
        self.is_large = self._status[0] >= LEAST_BYTES

    def resume(self, view: View) -> tuple[list[int], list[Document]] | None:
        """The IDs of the lines that were stored, and the documents after them."""
        if not self.is_large:
            return None
        last = view.value(self._name, Checkpoint, None)
        with suppress(OSError, SourceError), self._path.open("rb") as file:
            if last and self._still_holds(view, last):
                self._take(file, last.size)
                is_short = 0 <= self._status[0] - last.size <= MOST_NEW_BYTES
                if is_short and self._hash.digest() == last.digest:
                    news = self._read(self._take(file, self._status[0]))
                    is_plain = news is not None and all(self._is_new(view, d) for d in news)
                    return (last.ids, news or []) if is_plain else None
            self._take(file, self._status[0])
        return None

    def note(self, edit: Edit, ids: list[int]) -> None:
        """Once every line is stored, and reading it again would neither say nor fetch anything."""
        is_as_read = self._status == self._current_status()
        if is_as_read and (self._size, self._lines) == (self._status[0], len(ids)):
            checkpoint = Checkpoint(self._size, self._hash.digest(), ids, edit.change_count())
            edit.set_value(self._name, checkpoint)

    def forget(self, edit: Edit) -> None:
        edit.delete("values", self._name.encode())

    def _current_status(self) -> tuple[int, int]:
        with suppress(OSError):
            status = self._path.stat()
            return status.st_size, status.st_mtime_ns
        return 0, 0

    def _still_holds(self, view: View, last: Checkpoint) -> bool:
        changed = set(view.changed_since(last.change_count))
        return self._origin in view.sources() and changed.isdisjoint(last.ids)

    def _take(self, file: IO[bytes], end: int) -> bytes:
        """Hashes up to `end`. Gives those bytes, unless they are many."""
        kept, keeps = [], end - self._size <= MOST_NEW_BYTES
        while self._size < end and (chunk := file.read(min(CHUNK_BYTES, end - self._size))):
            self._hash.update(chunk)
            self._size += len(chunk)
            self._lines += chunk.count(b"\n")
            kept += [chunk] if keeps else []
        return b"".join(kept)

    def _read(self, lines: bytes) -> list[Document] | None:
        """None if there is anything to say about them, since their numbers are not known here."""
        if not lines:
            return []
        with NamedTemporaryFile(prefix="graffiti-") as copy:
            copy.write(lines)
            copy.flush()
            source = open_source(copy.name, replace(self._options, format="jsonl"))
            items = list(source)
        documents = [item for item in items if isinstance(item, Document)]
        return documents if len(documents) == len(items) and not source.hints else None

    def _is_new(self, view: View, document: Document) -> bool:
        record = view.by_key(document_key(document))
        return not document.path and not (record and self._origin.name in record.readings)
