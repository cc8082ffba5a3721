"""The record of every document: the one tier that cannot be rebuilt."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import zstandard
from msgspec import msgpack

from graffiti_ray.document import Document
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import digest, document_key, path_key, url_key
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
    "changes",  # the change count at a record's latest change -> ID
    "tag uses",  # digest of a folded tag -> the tag, and its public and private documents
    "values",  # name -> a small value
)
COMBINED_FINGERPRINT = "stamps"  # the name of a value
decode_record = msgpack.Decoder(Record).decode
decode_tag_use = msgpack.Decoder(tuple[str, int, int]).decode
decode_text = msgpack.Decoder(Text).decode


def unpack_text(packed: bytes | None) -> Text:
    return decode_text(zstandard.decompress(packed)) if packed else Text()


def pack_value(value: object) -> bytes:
    return msgpack.encode(value, order="deterministic")


def fingerprint(combined: int, packed_book: bytes) -> str:
    """`combined` is the exclusive or of the records' own fingerprints."""
    return digest(str(combined), packed_book.hex()).hex()


def _pack_count(count: int) -> bytes:
    return count.to_bytes(8, "big")


class View:
    """The store as one transaction sees it."""

    def __init__(self, txn: Transaction, tables: dict[str, Any]) -> None:
        self.txn = txn
        self.tables = tables

    def get(self, table: str, key: bytes) -> bytes | None:
        return self.txn.get(key, db=self.tables[table])

    def items(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        return iter(self.txn.cursor(self.tables[table]))

    def count(self, table: str) -> int:
        return int(self.txn.stat(self.tables[table])["entries"])

    def count_among(self, table: str, ids: Container[int]) -> int:
        return sum(unpack_id(key) in ids for key, _ in self.items(table))

    def value(self, name: str, kind: Any, default: Value) -> Value:
        packed = self.get("values", name.encode())
        return default if packed is None else msgpack.decode(packed, type=kind)

    def book(self) -> TagBook:
        return self.value("tag book", TagBook, TagBook())

    def fingerprint(self) -> str:
        """Changes exactly when training would see something else."""
        return fingerprint(self.value(COMBINED_FINGERPRINT, int, 0), pack_value(self.book()))

    def tag_uses(self) -> dict[str, tuple[int, int]]:
        """By folded tag, before merges: how many public and private documents teach it."""
        if "tag uses" not in self.tables:  # format 1, where it cannot be upgraded
            return self.counted_tag_uses()
        rows = (decode_tag_use(packed) for _, packed in self.items("tag uses"))
        return {tag: (public, private) for tag, public, private in rows}

    def counted_tag_uses(self) -> dict[str, tuple[int, int]]:
        uses = Counter(use for record in self.records() for use in record.tag_uses())
        return {tag: (uses[tag, False], uses[tag, True]) for tag, _ in uses}

    def change_count(self) -> int:
        """Rises by one whenever a record changes in a way that shows. The tag book is apart."""
        return self.value("changes", int, 0)

    def changed_since(self, count: int) -> list[int]:
        """The IDs of the records, in any state, that changed after that count; the latest last."""
        if "changes" not in self.tables:  # format 1, where it cannot be upgraded
            return list(range(self.count("records"))) if count < self.change_count() else []
        cursor = self.txn.cursor(self.tables["changes"])
        ids = cursor.iternext(keys=False) if cursor.set_range(_pack_count(count + 1)) else ()
        return list(dict.fromkeys(map(unpack_id, ids)))

    def upgraded_at(self) -> int:
        """Labels up to this version were stored by Graffiti 0.1.0."""
        return self.value("upgraded at", int, 0)

    def record(self, id: int) -> Record | None:
        """In any state."""
        packed = self.get("records", pack_id(id))
        return decode_record(packed) if packed else None

    def by_key(self, key: str) -> Record | None:
        """In any state."""
        packed = self.get("keys", digest(key))
        return self.record(unpack_id(packed)) if packed else None

    def by_key_prefix(self, prefix: bytes) -> Record | None:
        """In any state, by the first bytes of `digest(key)`."""
        cursor = self.txn.cursor(self.tables["keys"])
        found = cursor.set_range(prefix) and cursor.key().startswith(prefix)
        return self.record(unpack_id(cursor.value())) if found else None

    def twin(self, document: Document) -> Record | None:
        """The record, in any state, of a document that was just read."""
        return self.by_key(document_key(document))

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
    """A write transaction that keeps the queues, the change log and the fingerprint true."""

    def __init__(self, txn: Transaction, tables: dict[str, Any]) -> None:
        super().__init__(txn, tables)
        self._combined = self.value(COMBINED_FINGERPRINT, int, 0)
        self._change_count = super().change_count()
        self._tag_uses: Counter[tuple[str, bool]] = Counter()  # to be added at the end
        self._compress = zstandard.ZstdCompressor(level=1).compress

    def put(self, table: str, key: bytes, value: bytes = b"") -> None:
        self.txn.put(key, value, db=self.tables[table])

    def delete(self, table: str, key: bytes) -> None:
        self.txn.delete(key, db=self.tables[table])

    def set_value(self, name: str, value: object) -> None:
        self.put("values", name.encode(), pack_value(value))

    def change_count(self) -> int:
        return self._change_count

    def next_version(self) -> int:
        version = self.value("version", int, 0) + 1
        self.set_value("version", version)
        return version

    def new_record(self, key: str) -> Record:
        id = self.count("records")  # tombstones keep theirs
        self.put("keys", digest(key), pack_id(id))
        return Record(id, key)

    def set_text(self, record: Record, text: Text) -> None:
        text_digest = digest(text.description, text.page)
        if text_digest != record.text_digest:
            record.text_digest = text_digest
            self.put("texts", pack_id(record.id), self._compress(msgpack.encode(text)))

    def save(self, record: Record, *, retokenize: bool = False) -> None:
        id, (fingerprint, checksum) = pack_id(record.id), record.current_hashes()
        if record.state == "live":
            if retokenize or not record.fingerprint:
                self._queue(id)
        else:
            for table in ("pending", "pointers", "links"):
                self.delete(table, id)
        if checksum != record.checksum:
            self._tag_uses.update(record.tag_uses())
            if record.change and (earlier := self.record(record.id)):
                self._tag_uses.subtract(earlier.tag_uses())
                self.delete("changes", _pack_count(earlier.change))
            record.change = self._change_count = self._change_count + 1
            self.put("changes", _pack_count(record.change), id)
        self._combined ^= fingerprint ^ record.fingerprint
        record.fingerprint, record.checksum = fingerprint, checksum
        self.put("records", id, msgpack.encode(record))

    def requeue(self, ids: Iterable[int]) -> None:
        """Have these documents tokenised again, unless they have gone since."""
        for id in ids:
            if (record := self.record(id)) and record.state == "live":
                self._queue(pack_id(id))

    def _queue(self, id: bytes) -> None:
        self.delete("pointers", id)
        self.put("pending", id)

    def reset_fingerprint(self, combined: int) -> None:
        self._combined = combined

    def finish(self) -> None:
        for (tag, is_private), more in self._tag_uses.items():
            if more:
                packed = self.get("tag uses", key := digest(tag))
                uses = list(decode_tag_use(packed)[1:]) if packed else [0, 0]
                uses[is_private] += more
                if any(uses):
                    self.put("tag uses", key, pack_value((tag, *uses)))
                else:
                    self.delete("tag uses", key)
        self._tag_uses.clear()
        for name, value in (COMBINED_FINGERPRINT, self._combined), ("changes", self._change_count):
            if value != self.value(name, int, 0):
                self.set_value(name, value)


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
