"""The Master's account of which documents training has, and which it still waits for."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from graffiti_ray.models.corpus import TagRules
from graffiti_ray.models.parts.dividing import SharedPiece
from graffiti_ray.store.documents import View, fingerprint, pack_value
from graffiti_ray.store.environment import pack_id, unpack_id
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.system.batches import Collated

Manifest = dict[str, np.ndarray]  # document IDs by shard


class Collation:
    """Gathers the documents that were there at its start, in as many rounds as that takes.

    Each is needed only once, so it ends even while a crawl keeps changing them. It keeps nine
    bytes for a document, and reads no record of one that is in a shard.
    """

    def __init__(self, view: View, only: Collection[int] | None = None) -> None:
        self.book = view.book()
        self.packed_book = pack_value(self.book)
        self.changes = view.change_count()
        live = np.zeros(view.count("records"), bool)
        live[_ids_in(view, "pointers")] = live[_ids_in(view, "pending")] = True
        for id in np.flatnonzero(~live).tolist():
            live[id] = _is_live(view, id)
        self.gone = np.flatnonzero(~live)  # removed or retired, so their words can go too
        self.missing = live if only is None else live & np.isin(np.arange(len(live)), list(only))
        self.fingerprints = np.zeros(len(live), np.uint64)  # of each document as it was collated
        self.pieces: list[SharedPiece] = []

    def count_missing(self) -> int:
        return int(np.count_nonzero(self.missing))

    def waiting(self, view: View) -> np.ndarray:
        """The missing documents that have yet to be tokenised."""
        ids = _ids_in(view, "pending")
        ids = ids[ids < len(self.missing)]
        return ids[self.missing[ids]]

    def manifest(self, view: View) -> Manifest:
        """The missing documents that are not waiting. One that no shard has is under ""."""
        numbers: defaultdict[bytes, int] = defaultdict(lambda: len(numbers), {b"": 0})
        shards = np.zeros(len(self.missing), np.int32)
        for key, shard in view.items("pointers"):
            if (id := unpack_id(key)) < len(shards):
                shards[id] = numbers[shard]
        ready = self.missing.copy()
        ready[self.waiting(view)] = False
        for id in np.flatnonzero(ready & (shards == 0)).tolist():
            ready[id] = self.missing[id] = _is_live(view, id)
        ids = {name.decode(): np.flatnonzero(ready & (shards == n)) for name, n in numbers.items()}
        return {shard: held for shard, held in ids.items() if len(held)}

    def take(self, collated: Collated) -> None:
        if len(collated.ids):
            self.missing[collated.ids] = False
            self.fingerprints[collated.ids] = collated.fingerprints
            self.pieces.append(collated.piece)

    def fingerprint(self) -> str:
        """The one that the store has if it holds just what was collated."""
        return fingerprint(int(np.bitwise_xor.reduce(self.fingerprints)), self.packed_book)


def packed_rows(view: View, table: str, ids: Iterable[int]) -> list[bytes]:
    """As they are stored: decoding them is work for the pool."""
    return [view.get(table, pack_id(id)) or b"" for id in ids]


def tag_rules(book: TagBook) -> TagRules:
    uris = {
        label: uri
        for label, uri in book.uris.items()
        if book.shown(label) == label and book.is_topic(label)
    }
    return TagRules(uris if book.concepts else None, book.banned(), book.aliases)


def _ids_in(view: View, table: str) -> np.ndarray:
    keys = view.txn.cursor(view.tables[table]).iternext(values=False)
    return np.fromiter(map(unpack_id, keys), np.int64)


def _is_live(view: View, id: int) -> bool:
    record = view.record(id)
    return record is not None and record.state == "live"
