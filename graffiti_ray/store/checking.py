"""Verifying the central tiers, and rebuilding what in them is derived."""

import shutil
from collections.abc import Iterator

import zstandard
from msgspec import DecodeError

from graffiti_ray.errors import StoreError
from graffiti_ray.identity import digest
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.environment import pack_id, unpack_id
from graffiti_ray.store.layout import Store
from graffiti_ray.store.lmdb_files import DamagedError
from graffiti_ray.store.records import Record, Text
from graffiti_ray.store.running import read_status
from graffiti_ray.store.terms import TermStore
from graffiti_ray.store.view import COMBINED_FINGERPRINT, View

QUEUES = ("pending", "pointers", "links")


def check_documents(view: View) -> Iterator[str]:
    combined, live = 0, set()
    for record in view.all_records():
        id = pack_id(record.id)
        combined ^= record.fingerprint
        if record.fingerprint != record.current_hashes()[0]:
            yield f"{record.name} has a wrong fingerprint."
        if record.state == "live":
            live.add(record.id)
            if view.get("keys", digest(record.key)) != id:
                yield f"{record.name} is missing from the index."
            if not _has_its_text(view, record):
                yield f"{record.name} has lost its text: add its source again."
            if (view.get("pending", id) is None) == (view.get("pointers", id) is None):
                yield f"{record.name} is not in exactly one of the queue and the shards."
    if combined != view.value(COMBINED_FINGERPRINT, int, 0):
        yield "The store's fingerprint does not match its documents."
    for table in QUEUES:
        if strays := sum(unpack_id(id) not in live for id, _ in view.items(table)):
            yield f"The table “{table}” has {strays} entries for documents that are gone."


def repair_documents(edit: Edit) -> None:
    combined, live = 0, set()
    for record in list(edit.all_records()):
        id = pack_id(record.id)
        if record.state == "live":
            live.add(id)
            edit.put("keys", digest(record.key), id)
            if not _has_its_text(edit, record):
                edit.set_text(record, Text())
                record.fetch = None
                edit.requeue([record.id])
            if (edit.get("pending", id) is None) == (edit.get("pointers", id) is None):
                edit.requeue([record.id])
        edit.save(record)
        combined ^= record.fingerprint
    for table in QUEUES:
        for id in [id for id, _ in edit.items(table) if id not in live]:
            edit.delete(table, id)
    edit.reset_fingerprint(combined)


def check_terms(store: Store, *, repair: bool) -> Iterator[str]:
    """A new table has a new identity, so every cache and shard is then rebuilt as well."""
    try:
        TermStore(store.terms_path)
    except DamagedError:
        if not repair or read_status(store):
            raise StoreError(
                "The term registry is damaged: `graffiti shutdown`, then `graffiti check --repair`."
            ) from None
        shutil.rmtree(store.terms_path)
        yield "The term registry is damaged."


def _has_its_text(view: View, record: Record) -> bool:
    try:
        text = view.text(record.id)
    except (zstandard.ZstdError, DecodeError):
        return False
    return digest(text.description, text.page) == record.text_digest
