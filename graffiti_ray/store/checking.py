"""Verifying the central tiers, and rebuilding what in them is derived."""

import shutil
from collections.abc import Iterator

import zstandard
from msgspec import DecodeError

from graffiti_ray.errors import StoreError
from graffiti_ray.identity import digest
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.doubles import find_doubles, merge_doubles
from graffiti_ray.store.environment import pack_id, unpack_id
from graffiti_ray.store.layout import Store
from graffiti_ray.store.lmdb_files import DATA_FILE, damaged, is_whole
from graffiti_ray.store.records import Record, Text, text_digest
from graffiti_ray.store.running import read_status
from graffiti_ray.store.view import COMBINED_FINGERPRINT, View

QUEUES = ("pending", "pointers", "links")
LOST_TEXT = "has lost its text: add its source again."


def check_registry(store: Store, *, repair: bool) -> list[str]:
    path = store.documents_path
    if (path / DATA_FILE).exists() and not is_whole(path):
        raise damaged(path)
    try:
        with store.documents.reading() as view:
            faults = list(check_documents(view))
            is_legible = not any(fault.endswith(LOST_TEXT) for fault in faults)
            doubles = find_doubles(view) if is_legible else {}
    except (DecodeError, UnicodeError) as error:
        raise damaged(path) from error
    if doubles:
        faults.append(
            f"The store has {len(doubles):,} of its documents twice, from a copy or under another"
            " name, so that it may learn the tags that Graffiti wrote."
        )
    if faults and repair:
        with store.documents.editing() as edit:
            repair_documents(edit)
            while doubles := find_doubles(edit):  # merging shows which folders are copies
                merge_doubles(edit, doubles)
    return faults


def check_documents(view: View) -> Iterator[str]:
    combined, live = 0, set()
    for record in view.all_records():
        id = pack_id(record.id)
        combined ^= record.fingerprint
        # Format 1 has no checksums, and other fingerprints.
        if record.checksum and record.fingerprint != record.current_hashes(record.labels())[0]:
            yield f"{record.name} has a wrong fingerprint."
        if record.state == "live":
            live.add(record.id)
            if view.get("keys", digest(record.key)) != id:
                yield f"{record.name} is missing from the index."
            if not _has_its_text(view, record):
                yield f"{record.name} {LOST_TEXT}"
            if (view.get("pending", id) is None) == (view.get("pointers", id) is None):
                yield f"{record.name} is not in exactly one of the queue and the shards."
    if combined != view.value(COMBINED_FINGERPRINT, int, 0):
        yield "The store's fingerprint does not match its documents."
    if view.tag_uses() != view.counted_tag_uses():
        yield "The counts of tags do not match the documents."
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
    edit.reset_sums(combined)


def check_terms(store: Store, *, repair: bool) -> list[str]:
    """A new table has a new identity, so every cache and shard is then rebuilt as well."""
    path = store.terms_path
    if not path.exists() or is_whole(path):
        return []
    if not repair or read_status(store):
        raise StoreError(
            "The term registry is damaged: `graffiti shutdown`, then `graffiti check --repair`."
        )
    shutil.rmtree(path)
    return ["The term registry is damaged."]


def _has_its_text(view: View, record: Record) -> bool:
    try:
        text = view.text(record.id)
    except zstandard.ZstdError, DecodeError:
        return False
    return text_digest(text) == record.text_digest
