"""The record of every document: the one tier that cannot be rebuilt."""

from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import zstandard
from msgspec import msgpack

from graffiti_ray.document import Document
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import digest, path_key, url_key
from graffiti_ray.store.environment import Transaction, open_environment, pack_id, unpack_id
from graffiti_ray.store.labels import LEARNT
from graffiti_ray.store.records import Record, Text, collection_order
from graffiti_ray.store.tag_book import TagBook

Value = TypeVar("Value")

TABLES = (
    "keys",  # digest of a key -> ID
    "records",  # ID -> Record
    "texts",  # ID -> compressed Text
    "files",  # digest of a local file's path or content -> ID, to recognise a rename
    "pending",  # ID -> nothing: to be tokenised
    "pointers",  # ID -> the shard that has its words
    "links",  # ID -> Link: to be fetched
    "values",  # name -> a small value
)
decode_record = msgpack.Decoder(Record).decode
decode_text = msgpack.Decoder(Text).decode


def unpack_text(packed: bytes | None) -> Text:
    return decode_text(zstandard.decompress(packed)) if packed else Text()


def pack_value(value: object) -> bytes:
    return msgpack.encode(value, order="deterministic")


def fingerprint(stamps: int, packed_book: bytes) -> str:
    """`stamps` is the exclusive or of the documents' own."""
    return digest(str(stamps), packed_book.hex()).hex()


class View:
    """The store as one transaction sees it."""

    def __init__(self, txn: Transaction, tables: dict[str, Any]) -> None:
        self.txn = txn
        self.tables = tables

    def get(self, table: str, key: bytes) -> bytes | None:
        return self.txn.get(key, db=self.tables[table])

    def items(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        return iter(self.txn.cursor(self.tables[table]))

    def count_among(self, table: str, ids: Container[int]) -> int:
        return sum(unpack_id(key) in ids for key, _ in self.items(table))

    def value(self, name: str, kind: Any, default: Value) -> Value:
        packed = self.get("values", name.encode())
        return default if packed is None else msgpack.decode(packed, type=kind)

    def book(self) -> TagBook:
        return self.value("tag book", TagBook, TagBook())

    def fingerprint(self) -> str:
        """Changes exactly when training would see something else."""
        book = self.get("values", b"tag book")
        return fingerprint(self.value("stamps", int, 0), book or pack_value(TagBook()))

    def record(self, id: int) -> Record | None:
        """In any state."""
        packed = self.get("records", pack_id(id))
        return decode_record(packed) if packed else None

    def by_key(self, key: str) -> Record | None:
        """In any state."""
        packed = self.get("keys", digest(key))
        return self.record(unpack_id(packed)) if packed else None

    def find(self, name: str) -> Record:
        """The live document with this URL, path or key."""
        record = self.by_key(url_key(name))
        if record is None and "\0" not in name:
            packed = self.get("files", digest(path_key(str(Path(name).resolve()))))
            record = self.record(unpack_id(packed)) if packed else None
        if record is None or record.state != "live":
            raise UsageError(f"No stored document is called {name}: `graffiti export` lists them.")
        return record

    def all_records(self) -> Iterator[Record]:
        return (decode_record(packed) for _, packed in self.items("records"))

    def records(self) -> Iterator[Record]:
        """The live documents, in order of arrival."""
        return (record for record in self.all_records() if record.state == "live")

    def ordered(self) -> list[Record]:
        """The live documents by date, position in their source, and key."""
        return sorted(self.records(), key=collection_order)

    def text(self, id: int) -> Text:
        return unpack_text(self.get("texts", pack_id(id)))

    def document(self, record: Record) -> Document:
        """As a reader would yield it, with the labels as they came."""
        text, labels = self.text(record.id), record.labels().values()
        return Document(
            url=record.url,
            title=record.title,
            description=text.description,
            page=text.page,
            tags=[label.tag for label in labels if label.state in LEARNT],
            date=record.date,
            path=record.path,
            private=record.private,
            extras=record.extras,
            states={label.tag: label.state for label in labels if label.state != "given"},
        )


class Edit(View):
    """A write transaction that keeps the queues and the fingerprint true."""

    def __init__(self, txn: Transaction, tables: dict[str, Any]) -> None:
        super().__init__(txn, tables)
        self._stamps = self.value("stamps", int, 0)
        self._changes = 0
        self._compress = zstandard.ZstdCompressor(level=1).compress

    def put(self, table: str, key: bytes, value: bytes = b"") -> None:
        self.txn.put(key, value, db=self.tables[table])

    def delete(self, table: str, key: bytes) -> None:
        self.txn.delete(key, db=self.tables[table])

    def set_value(self, name: str, value: object) -> None:
        self.put("values", name.encode(), pack_value(value))

    def next_version(self) -> int:
        version = self.value("version", int, 0) + 1
        self.set_value("version", version)
        return version

    def new_record(self, key: str) -> Record:
        id = self.txn.stat(self.tables["records"])["entries"]  # tombstones keep theirs
        self.put("keys", digest(key), pack_id(id))
        return Record(id, key)

    def set_text(self, record: Record, text: Text) -> None:
        text_digest = digest(text.description, text.page)
        if text_digest != record.text_digest:
            record.text_digest = text_digest
            self.put("texts", pack_id(record.id), self._compress(msgpack.encode(text)))

    def save(self, record: Record, *, retokenize: bool = False) -> None:
        id, stamp = pack_id(record.id), record.current_stamp()
        if record.state == "live":
            if retokenize or not record.stamp:
                self._queue(id)
        else:
            for table in ("pending", "pointers", "links"):
                self.delete(table, id)
        self._changes += stamp != record.stamp
        self._stamps ^= stamp ^ record.stamp
        record.stamp = stamp
        self.put("records", id, msgpack.encode(record))

    def requeue(self, ids: Iterable[int]) -> None:
        """Have these documents tokenised again, unless they have gone since."""
        for id in ids:
            if (record := self.record(id)) and record.state == "live":
                self._queue(pack_id(id))

    def _queue(self, id: bytes) -> None:
        self.delete("pointers", id)
        self.put("pending", id)

    def reset_stamps(self, stamps: int) -> None:
        self._stamps = stamps
        self._changes += 1

    def finish(self) -> None:
        if self._changes:
            self.set_value("stamps", self._stamps)
            self.set_value("changes", self.value("changes", int, 0) + self._changes)


class DocumentStore:
    """Any number of processes on the store's host may read and write at once."""

    def __init__(self, path: Path) -> None:
        self.environment = open_environment(path, *TABLES)

    @contextmanager
    def reading(self) -> Iterator[View]:
        with self.environment.reading() as txn:
            yield View(txn, self.environment.tables)

    @contextmanager
    def editing(self) -> Iterator[Edit]:
        with self.environment.writing() as txn:
            edit = Edit(txn, self.environment.tables)
            yield edit
            edit.finish()

    @contextmanager
    def editing_book(self) -> Iterator[TagBook]:
        with self.editing() as edit:
            book = edit.book()
            yield book
            edit.set_value("tag book", book)

    def next_version(self) -> int:
        """Take one before reading a source, and write all that it says under it."""
        with self.editing() as edit:
            return edit.next_version()
