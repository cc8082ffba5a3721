"""Dealing a collection's documents to its parts, on the pool. The caller never sees one."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from msgspec import Struct

from graffiti_ray.models.parts.features import WORDS_READ
from graffiti_ray.models.parts.router import Router, fit_router
from graffiti_ray.models.pieces import MOST_UNTAGGED, Piece
from graffiti_ray.models.pools import Pool
from graffiti_ray.text.tokens import MAX_WORDS

# A part's time and memory grow with its load: one for a document, and one for so many words.
_WORDS_PER_LOAD = 800
PART_LOAD = 55_000
LEAST_COMMUNITY = 100  # tagged documents
_LEAST_SAMPLED = 30  # of a community
_LEAST_SAMPLE, _SAMPLE = 3_000, 20_000  # in between, half of the tagged documents
_SAMPLE_PER_PART = 2_000


class SharedPiece(Struct):
    """A piece that stays with the pool, and its sums."""

    handle: Any
    documents: int
    tagged: int
    load: float
    uses: Counter[str]  # the documents with each spelling of a tag

    @classmethod
    def of(cls, piece: Piece, pool: Pool) -> SharedPiece:
        uses, tagged = Counter(chain.from_iterable(piece.tags)), _has(piece.tags)
        load = float(_loads(piece)[tagged].sum())
        return cls(pool.share(piece), len(piece), int(tagged.sum()), load, uses)


class Share(Struct):
    """The documents of one part, from every piece."""

    handles: list[Any]
    load: float = 0


def divide(pieces: Sequence[SharedPiece], pool: Pool) -> tuple[Router | None, list[Share]]:
    tagged = sum(piece.tagged for piece in pieces)
    untagged = sum(piece.documents for piece in pieces) - tagged
    load = sum(piece.load for piece in pieces)
    router = None
    if tagged >= 2 * LEAST_COMMUNITY:
        sample = max(_LEAST_SAMPLE, min(_SAMPLE, tagged / 2), _SAMPLE_PER_PART * load / PART_LOAD)
        rate = min(1, sample / tagged)
        if rate < 1:
            samples = pool.map(_sample, [(piece.handle, rate, pool) for piece in pieces])
        else:
            samples = [piece.handle for piece in pieces]
        [router] = pool.map(_fit_router, [(rate, load / PART_LOAD, *samples)])
    parts = router.parts if router else 1
    untagged_rate = MOST_UNTAGGED * parts / max(untagged, 1)
    if router is None and untagged_rate >= 1:
        return None, [Share([piece.handle for piece in pieces], load)]

    shares, shared = [Share([]) for _ in range(parts)], pool.share(router)
    for dealt in pool.map(_deal, [(p.handle, shared, untagged_rate, pool) for p in pieces]):
        for share, (handle, its_load) in zip(shares, dealt, strict=True):
            share.handles.append(handle)
            share.load += its_load
    return router, shares


def _has(lists: Sequence[Sequence[str]]) -> np.ndarray:
    return np.fromiter(map(bool, lists), bool, len(lists))


def _loads(piece: Piece) -> np.ndarray:
    """In 256ths, whose sums are exact in any order."""
    return 1 + piece.lengths.clip(max=MAX_WORDS) * 256 // _WORDS_PER_LOAD / 256


def _drawn(piece: Piece, rate: float) -> np.ndarray:
    """By the keys' hashes, so the same documents are drawn wherever they lie."""
    return piece.hashes / 2.0**64 <= rate


def _sample(piece: Piece, rate: float, pool: Pool) -> Any:
    return pool.share(_starts(piece, rate))


def _starts(piece: Piece, rate: float) -> Piece:
    return piece.select(np.flatnonzero(_has(piece.tags) & _drawn(piece, rate)), WORDS_READ)


def _fit_router(rate: float, parts: float, *samples: Piece) -> Router | None:
    """`parts` is the whole collection's load, in full parts."""
    sample = Piece.join([_starts(sample, rate) for sample in samples])
    sample = sample.select(sample.hashes.argsort())
    logging.getLogger(__name__).info("sampled=%d", len(sample))
    least = max(_LEAST_SAMPLED, round(LEAST_COMMUNITY * rate))
    return fit_router(sample, parts / len(sample), least)


def _deal(
    piece: Piece, router: Router | None, untagged_rate: float, pool: Pool
) -> list[tuple[Any, float]]:
    """For each part, the handle and the load of its documents."""
    tagged = _has(piece.tags)
    homes = router.odds(piece).argmax(axis=1) if router else np.zeros(len(piece), np.int64)
    homes[~(tagged | _has(piece.rejected) | _drawn(piece, untagged_rate))] = -1
    loads = _loads(piece) * tagged
    members = (np.flatnonzero(homes == part) for part in range(router.parts if router else 1))
    return [(pool.share(piece.select(rows)), float(loads[rows].sum())) for rows in members]
