"""Train a whole collection into a model folder. The caller holds only sums and handles."""

import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from graffiti_ray.models import storage
from graffiti_ray.models.corpus import Corpus, TagRules, spell_tags
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.parts.dividing import Share, SharedPiece, divide
from graffiti_ray.models.parts.folder import INDEX, PARTS, Index, part_name, write_manifest
from graffiti_ray.models.parts.loading import StoredPart
from graffiti_ray.models.pieces import Piece
from graffiti_ray.models.pools import CollectionPool, InlinePool, Pool
from graffiti_ray.progress import Progress
from graffiti_ray.settings.models import ModelSettings

_LEAST_LOAD = 5_000  # the backtest and the tuning take as long as this does, in any part


class Plan(Struct):
    """What all parts have in common."""

    rules: TagRules
    spellings: Mapping[str, str]
    settings: ModelSettings
    folder: Path  # on the head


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
    progress("Finding the parts", None)
    router, shares = divide(pieces, pool)

    folder.mkdir(parents=True, exist_ok=True)
    # A task of an earlier attempt may still be running, and must find nowhere to write.
    with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as draft:
        (Path(draft) / PARTS).mkdir()
        tagged = _train_parts(shares, Plan(rules, spellings, settings, Path(draft)), pool, progress)
        shutil.rmtree(folder / PARTS, ignore_errors=True)
        (Path(draft) / PARTS).rename(folder / PARTS)
    tags = list(spellings.values())
    uris = None if rules.uris is None else [rules.uris[tag] for tag in tags]
    index = Index(tags, uris, tagged, settings, router)
    storage.write(index, folder / INDEX)
    write_manifest(folder, len(shares))
    return index


def _train_parts(
    shares: list[Share], plan: Plan, pool: CollectionPool, progress: Progress
) -> list[int]:
    """Each part's number of tagged documents.

    A part with more than one member's share of the work gets the whole pool. The others run side
    by side, the largest first.
    """
    costs = [share.load + min(share.load, _LEAST_LOAD) for share in shares]
    order = sorted(range(len(shares)), key=lambda part: -costs[part])
    shared = pool.share(plan)
    tagged: dict[int, int] = {}

    def task(part: int, inner: Pool) -> tuple:
        return part, shared, inner, pool, *shares[part].handles

    def report() -> None:
        done = sum(costs[part] for part in tagged) / sum(costs) if tagged else None
        progress("Fitting the models", done)

    large = [part for part in order if costs[part] * pool.size >= sum(costs)]
    report()
    tagged |= pool.coordinate(_train_part, [task(part, pool) for part in large])
    small = [task(part, InlinePool()) for part in order if part not in large]
    for part, count in pool.as_completed(_train_part, small):
        tagged[part] = count
        report()
    return [tagged[part] for part in range(len(shares))]


def _train_part(
    part: int, plan: Plan, inner: Pool, pool: CollectionPool, *pieces: Piece
) -> tuple[int, int]:
    from threadpoolctl import threadpool_limits

    from graffiti_ray.models.training import train_part, warm_up

    corpus = Corpus.join(pieces, plan.rules, plan.spellings)
    warm_up()
    with threadpool_limits(1):  # more threads would add in another order, and round differently
        trained = train_part(corpus, plan.settings, inner)
    tagged = np.flatnonzero(np.diff(corpus.tag_offsets)).tolist()
    members = np.sort(key_hashes(corpus.keys[row] for row in {*tagged, *corpus.rejected}))
    pool.on_head(storage.write, StoredPart(members, trained), plan.folder / part_name(part))
    logging.getLogger(__name__).info("part=%d fitted=%d", part, len(corpus.keys))
    return part, len(tagged)
