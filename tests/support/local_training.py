"""A store's training with no Ray, for the tests and benchmarks that are not about Ray."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import batched

from msgspec import msgpack

from graffiti_ray.models.fitting import piece_size, training_pool
from graffiti_ray.models.pieces import Piece
from graffiti_ray.models.pools import CollectionPool, Pool
from graffiti_ray.progress import Progress, silent
from graffiti_ray.store.documents import decode_record, unpack_text
from graffiti_ray.store.examples import record_example
from graffiti_ray.store.layout import Store
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.system.batches import Collated, collated_piece
from graffiti_ray.system.collation import Collation, packed_rows
from graffiti_ray.system.trainer import Trainer


@dataclass
class TextCollector:
    """Tokenises the registry's texts on the pool, so it needs neither workers nor shards."""

    pool: CollectionPool

    def collect(self, store: Store, only: Collection[int] | None) -> Collation:
        with store.documents.reading() as view:
            collation = Collation(view, only)
            ids = collation.missing.nonzero()[0].tolist()
            size = max(1, piece_size(len(ids), self.pool.size))
            rows = [
                (packed_rows(view, "records", batch), packed_rows(view, "texts", batch))
                for batch in batched(ids, size, strict=False)
            ]
        tasks = [(records, texts, collation.packed_book, self.pool) for records, texts in rows]
        for collated in self.pool.map(collate_texts, tasks):
            collation.take(collated)
        return collation


def local_trainer(
    store: Store, progress: Progress = silent, processes: int | None = None
) -> Trainer:
    """Trains on this machine with no Ray, and gives the model that the actors would."""
    pool = training_pool(store.documents.environment.count("records"), processes)
    return Trainer(store, TextCollector(pool), pool, progress)


def collate_texts(
    packed_records: Sequence[bytes],
    packed_texts: Sequence[bytes | None],
    packed_book: bytes,
    pool: Pool,
) -> Collated:
    """From the texts themselves, where no worker has tokenised them."""
    book = msgpack.decode(packed_book, type=TagBook)
    records = list(map(decode_record, packed_records))
    examples = [
        record_example(record, book, text.joined)
        for record, text in zip(records, map(unpack_text, packed_texts), strict=True)
    ]
    return collated_piece(Piece.of(examples), records, [], pool)
