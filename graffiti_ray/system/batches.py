"""Turning a batch of the registry's records into a piece for training: a task for the pool."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, msgpack

from graffiti_ray.models.parts.dividing import SharedPiece
from graffiti_ray.models.pieces import Piece
from graffiti_ray.models.pools import Pool
from graffiti_ray.store.documents import decode_record
from graffiti_ray.store.examples import record_example
from graffiti_ray.store.records import Record
from graffiti_ray.store.shards import Shard
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.terms import TermTable


class Collated(Struct):
    """All that the Master hears of a batch."""

    piece: SharedPiece
    ids: np.ndarray  # of the piece's documents
    fingerprints: np.ndarray
    lost: list[int]  # live documents that the shard did not have


def collate_shard(
    shard: Shard,
    terms: TermTable,
    packed_records: Sequence[bytes],
    packed_book: bytes,
    pool: Pool,
) -> Collated:
    """From the word IDs that a worker has stored. The host's cache has their words."""
    book = msgpack.decode(packed_book, type=TagBook)
    asked = [record for record in map(decode_record, packed_records) if record.state == "live"]
    held = shard.collate([record.id for record in asked], [record.words_digest for record in asked])
    words = terms.words(held.term_ids.tolist())
    if len(words) < len(held.term_ids):  # it was deleted, and tokenising again refills it
        return collated_piece(Piece.of([]), [], [record.id for record in asked], pool)
    found = [record for record, has in zip(asked, held.found, strict=True) if has]
    lost = [record.id for record, has in zip(asked, held.found, strict=True) if not has]
    examples = [record_example(record, book) for record in found]
    piece = Piece.from_words(words, held.words, held.lengths, examples)
    return collated_piece(piece, found, lost, pool)


def collated_piece(
    piece: Piece, records: Sequence[Record], lost: list[int], pool: Pool
) -> Collated:
    ids = np.array([record.id for record in records], np.int64)
    fingerprints = np.array([record.fingerprint for record in records], np.uint64)
    return Collated(SharedPiece.of(piece, pool), ids, fingerprints, lost)
