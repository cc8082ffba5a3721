"""The record of every document: the one tier that cannot be rebuilt."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import zstandard
from msgspec import msgpack

from graffiti_ray.document import Origin
from graffiti_ray.identity import (
    digest,
    is_inside,
)
from graffiti_ray.store.environment import Transaction, open_environment, pack_id
from graffiti_ray.store.records import Record, Text, text_digest
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.view import (
    COMBINED_FINGERPRINT,
    TABLES,
    TAG_BOOK,
    View,
    decode_record,
    decode_tag_use,
    fingerprint,
    pack_count,
    pack_value,
    place_table,
    unpack_text,
)
from graffiti_ray.urls import has_secret

__all__ = [
    "DocumentStore",
    "Edit",
    "View",
    "decode_record",
    "fingerprint",
    "pack_value",
    "unpack_text",
]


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
        record = Record(id, key)
        self._claim(key, record)
        return record

    def set_key(self, record: Record, key: str) -> None:
        if key != record.key:
            if self.get("keys", digest(record.key)) == pack_id(record.id):
                self.delete("keys", digest(record.key))
            record.former_keys = [k for k in (*record.former_keys, record.key) if k != key]
            record.key = key
            self._claim(key, record)

    def _claim(self, key: str, record: Record) -> None:
        """A path may pass to another post, and its key with it."""
        hashed, id = digest(key), pack_id(record.id)
        if self.txn.put(hashed, id, db=self.tables["keys"], overwrite=False):
            return
        holder = self.by_key(key)
        if holder and holder.id != record.id and holder.key == key:
            self.set_key(holder, f"{key} {holder.id}")
            self.save(holder)
        self.put("keys", hashed, id)

    def note_place(self, source: str, record: Record) -> None:
        table, key, id = place_table(source), digest(source), pack_id(record.id)
        if self.get(table, key) != id:
            self.put(table, key, id)

    def forget_place(self, source: str) -> None:
        self.delete(place_table(source), digest(source))

    def note_source(self, origin: Origin, *, is_post: bool) -> None:
        """A post that is named alone is part of its folder, if that was added."""
        if origin.kind in ("file", "folder", "app"):
            sources = self.sources()
            is_part = is_post and any(is_inside(origin.name, other.name) for other in sources)
            if origin not in sources and not is_part:
                self.set_value("sources", [*sources, origin])

    def forget_sources(self, name: str) -> None:
        """Those at or below this name."""
        self.set_value("sources", [o for o in self.sources() if not is_inside(o.name, name)])

    def set_text(self, record: Record, text: Text) -> None:
        if (hashed := text_digest(text)) != record.text_digest:
            record.text_digest = hashed
            self.put("texts", pack_id(record.id), self._compress(msgpack.encode(text)))

    def save(self, record: Record, *, retokenize: bool = False, last_read: int = 0) -> None:
        record.secret, record.last_read = has_secret(record.url), last_read
        id, labels = pack_id(record.id), record.labels()
        fingerprint, checksum = record.current_hashes(labels)
        if record.state == "live":
            if retokenize or not record.fingerprint:
                self._queue(id)
        else:
            for table in ("pending", "pointers", "links"):
                self.delete(table, id)
        if checksum != record.checksum:
            for use in record.tag_uses(labels):
                self._tag_uses[use] += 1
            if record.change and (earlier := self.record(record.id)):
                self._tag_uses.subtract(earlier.tag_uses(earlier.labels()))
                self.delete("changes", pack_count(earlier.change))
            record.change = self._change_count = self._change_count + 1
            self.put("changes", pack_count(record.change), id)
        self._combined ^= fingerprint ^ record.fingerprint
        record.fingerprint, record.checksum = fingerprint, checksum
        self.put("records", id, msgpack.encode(record))

    def save_unchanged(self, record: Record) -> None:
        """For one that differs only in its versions and position."""
        self.put("records", pack_id(record.id), msgpack.encode(record))

    def requeue(self, ids: Iterable[int]) -> None:
        """Have these documents tokenised again, unless they have gone since."""
        for id in ids:
            if self.live(id):
                self._queue(pack_id(id))

    def _queue(self, id: bytes) -> None:
        self.delete("pointers", id)
        self.put("pending", id)

    def reset_sums(self, combined_fingerprint: int) -> None:
        self._combined = combined_fingerprint
        self.txn.drop(self.tables["tag uses"], delete=False)
        self._tag_uses = self._count_tag_uses()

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


class _RolledBack(Exception):
    """Ends a transaction without committing it."""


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
    def trying(self) -> Iterator[Edit]:
        """An edit that is never committed."""
        with suppress(_RolledBack), self.editing() as edit:
            yield edit
            raise _RolledBack

    @contextmanager
    def editing_book(self) -> Iterator[TagBook]:
        with self.editing() as edit:
            book = edit.book()
            yield book
            edit.set_value(TAG_BOOK, book)

    def next_version(self) -> int:
        """Take one before reading a source, and write all that it says under it."""
        with self.editing() as edit:
            return edit.next_version()
