"""Train a whole collection into a model folder. The caller holds only sums and handles."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from graffiti_ray.document import fold_tag
from graffiti_ray.models import storage
from graffiti_ray.models.corpus import Corpus, TagRules, spell_tags
from graffiti_ray.models.parts.folder import INDEX, PARTS, Index, part_name, write_manifest
from graffiti_ray.models.pieces import Piece
from graffiti_ray.models.pools import CollectionPool, Pool
from graffiti_ray.progress import Progress
from graffiti_ray.settings.models import ModelSettings


class SharedPiece(Struct):
    """A piece that stays with the pool, and its sums."""

    handle: Any
    documents: int
    tagged: int
    uses: Counter[str]  # the documents with each spelling of a tag

    @classmethod
    def of(cls, piece: Piece, pool: Pool) -> "SharedPiece":
        uses = Counter(chain.from_iterable(piece.tags))
        return cls(pool.share(piece), len(piece), sum(map(bool, piece.tags)), uses)


def train_collection(
    pieces: Sequence[SharedPiece],
    rules: TagRules,
    settings: ModelSettings,
    pool: CollectionPool,
    folder: Path,
    progress: Progress,
) -> Index:
    uses: Counter[str] = Counter()
    for piece in pieces:
        uses.update(piece.uses)
    spellings = spell_tags(uses, rules, settings.max_tags)
    (folder / PARTS).mkdir(parents=True, exist_ok=True)
    progress("Fitting the models", None)
    task = (pool, rules, spellings, settings, folder / part_name(0), *(p.handle for p in pieces))
    tagged = pool.coordinate(_train_part, [task])
    totals: Counter[str] = Counter()
    for tag, count in uses.items():
        totals[fold_tag(tag)] += count
    tags = list(spellings.values())
    uris = None if rules.uris is None else [rules.uris[tag] for tag in tags]
    index = Index(tags, uris, np.array([totals[tag] for tag in spellings], np.int32), tagged)
    storage.write(index, folder / INDEX)
    write_manifest(folder, 1)
    return index


def _train_part(
    pool: CollectionPool,
    rules: TagRules,
    spellings: Mapping[str, str],
    settings: ModelSettings,
    path: Path,
    *pieces: Piece,
) -> int:
    from threadpoolctl import threadpool_limits

    from graffiti_ray.models.training import train_part, warm_up

    corpus = Corpus.join(pieces, rules, spellings)
    warm_up()
    with threadpool_limits(1):  # more threads would add in another order, and round differently
        trained = train_part(corpus, settings, pool)
    pool.on_head(storage.write, trained, path)
    return int(np.count_nonzero(np.diff(corpus.tag_offsets)))
