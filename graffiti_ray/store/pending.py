"""The registry's queue of documents to tokenise."""

from collections.abc import Iterable

from msgspec import Struct

from graffiti_ray.store.documents import Edit
from graffiti_ray.store.environment import pack_id, unpack_id
from graffiti_ray.store.records import Record
from graffiti_ray.store.view import View

BATCH_DOCUMENTS = 2000
BATCH_BYTES = 1 << 20


class PendingDocument(Struct, array_like=True, gc=False):
    id: int
    digest: bytes  # the fence: words made from any other version are refused
    title: str
    url: str | None
    text: bytes  # still compressed


def pending_document(view: View, record: Record) -> PendingDocument:
    text = view.get("texts", pack_id(record.id)) or b""
    return PendingDocument(record.id, record.words_digest, record.title, record.url, text)


def next_pending(view: View, worker: int, workers: int, first_id: int) -> list[PendingDocument]:
    """The next of the pending documents that are dealt to this worker.

    Dealing by ID keeps no state, so there is none to lose when an actor dies.
    """
    batch: list[PendingDocument] = []
    size = 0
    for key, _ in view.items("pending", pack_id(first_id)):
        id = unpack_id(key)
        if id % workers == worker and (record := view.record(id)):
            batch.append(pending_document(view, record))
            size += len(batch[-1].text)
            if len(batch) == BATCH_DOCUMENTS or size > BATCH_BYTES:
                break
    return batch


def count_pending(view: View, below_id: int) -> int:
    """It takes time only for those with higher IDs."""
    return view.count("pending") - sum(1 for _ in view.items("pending", pack_id(below_id)))


def point_to_shard(edit: Edit, shard: str, done: Iterable[tuple[int, bytes]]) -> None:
    """Record where these versions of these documents now have their words."""
    for id, digest in done:
        if (record := edit.live(id)) and record.words_digest == digest:
            edit.delete("pending", pack_id(id))
            edit.put("pointers", pack_id(id), shard.encode())


def requeue_if_stale(edit: Edit, generation: str) -> None:
    """A copy of a store, or a new tokenizer, starts with empty shards: no pointer holds then."""
    if edit.value("shard generation", str, "") != generation:
        edit.requeue([unpack_id(key) for key, _ in edit.items("pointers")])
        edit.set_value("shard generation", generation)
