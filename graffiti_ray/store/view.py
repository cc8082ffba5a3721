"""Reading the registry of documents."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import zstandard
from msgspec import msgpack

from graffiti_ray.document import Document, Origin
from graffiti_ray.errors import StoreError, UsageError
from graffiti_ray.identity import (
    digest,
    document_key,
    entry_key,
    is_path_key,
    path_key,
    path_of,
    url_key,
)
from graffiti_ray.store.environment import Transaction, pack_id, unpack_id
from graffiti_ray.store.labels import LEARNT
from graffiti_ray.store.records import Record, Text, collection_order
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.urls import HIDDEN, redacted

TABLES = (
    "keys",  # digest of a key, or of an app's bookmark -> ID
    "records",  # ID -> Record
    "texts",  # ID -> compressed Text
    "files",  # digest of a post's path, or of a text or title that it has had -> ID
    "pending",  # ID -> nothing: to be tokenised
    "pointers",  # ID -> the shard that has its words
    "links",  # ID -> Link: to be fetched
    "changes",  # the change count at a record's latest change -> ID
    "tag uses",  # digest of a folded tag -> the tag, and its public and private documents
    "values",  # name -> a small value
)
# The names of values.
COMBINED_FINGERPRINT = "stamps"
TAG_BOOK = "tag book"
ENCODER = "encoder"
UPGRADED_AT = "upgraded at"
decode_record = msgpack.Decoder(Record).decode
decode_tag_use = msgpack.Decoder(tuple[str, int, int]).decode
decode_text = msgpack.Decoder(Text).decode


class _Decompressor(threading.local):
    """Making one takes longer than using it, and threads cannot share one."""

    def __init__(self) -> None:
        self.decompress = zstandard.ZstdDecompressor().decompress


_decompressor = _Decompressor()


def unpack_text(packed: bytes | None) -> Text:
    return decode_text(_decompressor.decompress(packed)) if packed else Text()


def pack_value(value: object) -> bytes:
    return msgpack.encode(value, order="deterministic")


def fingerprint(combined: int, packed_book: bytes) -> str:
    """`combined` is the exclusive or of the records' own fingerprints."""
    return digest(str(combined), packed_book.hex()).hex()


def place_table(source: str) -> str:
    return "files" if is_path_key(source) else "keys"


def pack_count(count: int) -> bytes:
    return count.to_bytes(8, "big")


class View:
    """The store as one transaction sees it."""

    def __init__(self, txn: Transaction, tables: dict[str, Any]) -> None:
        self.txn = txn
        self.tables = tables

    def get(self, table: str, key: bytes) -> bytes | None:
        return self.txn.get(key, db=self.tables[table])

    def items(self, table: str, start: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
        """In the order of their keys, from `start` on."""
        cursor = self.txn.cursor(self.tables[table])
        return iter(cursor if cursor.set_range(start) else ())

    def count(self, table: str) -> int:
        return int(self.txn.stat(self.tables[table])["entries"])

    def value[Value](self, name: str, kind: Any, default: Value) -> Value:
        packed = self.get("values", name.encode())
        return default if packed is None else msgpack.decode(packed, type=kind)

    def book(self) -> TagBook:
        return self.value(TAG_BOOK, TagBook, TagBook())

    def packed_book(self) -> bytes:
        """Empty until a book is stored."""
        return self.get("values", TAG_BOOK.encode()) or b""

    def encoder_id(self) -> str:
        """Empty unless the store is to be trained with meaning."""
        return self.value(ENCODER, str, "")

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
        uses = self._count_tag_uses()
        return {tag: (uses[tag, False], uses[tag, True]) for tag, _ in uses}

    def _count_tag_uses(self) -> Counter[tuple[str, bool]]:
        return Counter(use for r in self.records() for use in r.tag_uses(r.labels()))

    def change_count(self) -> int:
        """Rises by one whenever a record changes in a way that shows. The tag book is apart."""
        return self.value("changes", int, 0)

    def changed_since(self, count: int) -> list[int]:
        """The IDs of the records, in any state, that changed after that count; the latest last."""
        if "changes" not in self.tables:  # format 1, where it cannot be upgraded
            return list(range(self.count("records"))) if count < self.change_count() else []
        changes = self.items("changes", pack_count(count + 1))
        return list(dict.fromkeys(unpack_id(id) for _, id in changes))

    def upgraded_at(self) -> int:
        """Labels up to this version were stored by Graffiti 0.1.0."""
        return self.value(UPGRADED_AT, int, self.value("version", int, 0))

    def record(self, id: int) -> Record | None:
        """In any state."""
        packed = self.get("records", pack_id(id))
        return decode_record(packed) if packed else None

    def live(self, id: int) -> Record | None:
        record = self.record(id)
        return record if record and record.state == "live" else None

    def by_key(self, key: str) -> Record | None:
        """In any state."""
        packed = self.get("keys", digest(key))
        return self.record(unpack_id(packed)) if packed else None

    def by_key_prefix(self, prefix: bytes) -> Record | None:
        """In any state, by the first bytes of `digest(key)`."""
        key, id = next(self.items("keys", prefix), (b"", b""))
        return self.record(unpack_id(id)) if key.startswith(prefix) else None

    def at(self, source: str) -> Record | None:
        """The record, in any state, that last had this file or this bookmark of an app."""
        packed = self.get(place_table(source), digest(source))
        return self.record(unpack_id(packed)) if packed else None

    def once_had_text(self, document: Document) -> int | None:
        """The ID of the post that has or had this very text."""
        packed = self.get("files", digest("text", document.text))
        return unpack_id(packed) if packed else None

    def trace(self, id: int, source: str) -> tuple[Record, str] | None:
        """Where a copy is now, given its record and source at some earlier time."""
        holder = self.at(source)
        for record in filter(None, (self.record(id), holder)):
            is_there = holder and holder.id == record.id and Path(path_of(source)).is_file()
            if record.state != "removed" and (source in record.readings or is_there):
                return record, source
            for name, reading in record.readings.items():
                if source in reading.former_names and not reading.packed:
                    return record, name
        last = holder or self.record(id)
        return (last, source) if last and last.state != "removed" else None

    def twin(self, document: Document) -> Record | None:
        """The record, in any state, of a document that was just read, or of a copy of its file."""
        path, record = document.path or document.packed_path, self.by_key(document_key(document))
        if document.source_id and document.url:
            entry = entry_key(url_key(document.url), url_key(document.source_id))
            return self.by_key(entry) or record
        if not path:
            return record
        if (holder := self.at(path_key(path))) and path_key(path) in holder.readings:
            return holder
        same_text = None if (id := self.once_had_text(document)) is None else self.record(id)
        is_another_note = (
            record and record.path not in (None, path) and record.title != document.title
        )
        return same_text or (None if is_another_note else record)

    def find(self, name: str) -> Record:
        """The live document with this URL, path, key or ID."""
        record = self.by_key(url_key(name))
        if record is None:
            with suppress(ValueError):  # it has a character that no path can
                source = path_key(str(Path(name).resolve()))
                record = self.at(source) or self.by_key(source)
        if record is None and name.isascii() and name.isdecimal() and len(name) < 10:
            record = self.record(int(name))
        if record is None and HIDDEN in name:
            named = [record for record in self.records() if record.name == name]
            record = named[0] if len(named) == 1 else None
        if record is None or record.state != "live":
            raise UsageError(
                f"No stored document is called {redacted(name)}: `graffiti export` lists them."
            )
        return record

    def posts(self) -> Iterator[Record]:
        """The records, live or retired, of documents that are files."""
        ids = sorted({id for _, id in self.items("files")})
        return (r for r in map(self.record, map(unpack_id, ids)) if r and r.state != "removed")

    def sources(self) -> list[Origin]:
        """The files, folders and apps that were added, oldest first."""
        return self.value("sources", list[Origin], [])

    def all_records(self) -> Iterator[Record]:
        return (decode_record(packed) for _, packed in self.items("records"))

    def records(self) -> Iterator[Record]:
        """The live documents, in order of arrival."""
        return (record for record in self.all_records() if record.state == "live")

    def refuse_empty(self) -> None:
        if not any(self.records()):
            raise StoreError("The store has no documents: add some with `graffiti add SOURCE`.")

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
