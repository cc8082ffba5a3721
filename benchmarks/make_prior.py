"""Make the network that every collection's blend starts from, out of the corpora's train splits.

    python -m benchmarks.make_prior CORPORA

It sees only counts, shares and shapes: no word or tag of any corpus ends up in it.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec import structs

from benchmarks.measuring import read_jsonl
from graffiti_ray.models import storage
from graffiti_ray.models.blend.backtest import plan_backtest
from graffiti_ray.models.blend.network import Network
from graffiti_ray.models.blend.training import block_calls, call, count_examples
from graffiti_ray.models.blend.tuning import PRIOR_FILE, Prior, TrainingRows, descend
from graffiti_ray.models.corpus import Corpus
from graffiti_ray.models.pools import InlinePool
from graffiti_ray.models.preparation import prepare
from tests.support.corpus import build_corpus

HIDDEN, NARROW = 128, 48
EPOCHS, RATE, DECAY = 5, 3e-3, 0.1
SMALL_COLLECTIONS = [5] * 8 + [15] * 6 + [50] * 4 + [150, 150, 500]


def rows_of(corpus: Corpus, blind: bool = False) -> list[TrainingRows]:
    """`blind` hides all history, as in a collection with no tags yet."""
    prepared, pool = prepare(corpus, max_tags=0), InlinePool()
    counted = count_examples(prepared, prepared.examples, pool)
    plan = plan_backtest(len(prepared.examples), prepared.dated)
    if blind:
        plan.cutoffs[:], plan.given_share[:] = 0, 0
    results = pool.map(call, block_calls(counted, plan, prepared.examples, pool))
    return [part for _, parts in results for part in parts]


def varied_rows(documents: list[dict]) -> Iterator[TrainingRows]:
    """From the whole collection, and from parts that stand for other kinds of collection."""
    rng = np.random.default_rng(0)

    def window(size: int, dated: bool = True) -> list[dict]:
        start = rng.integers(max(len(documents) - size, 1))
        return [d if dated else d | {"date": None} for d in documents[start : start + size]]

    yield from rows_of(build_corpus(documents))
    yield from rows_of(build_corpus(window(len(documents) // 2)))
    for size in SMALL_COLLECTIONS:
        yield from rows_of(build_corpus(window(size, dated=rng.random() < 0.7)))
    for size in (10, 10, 30, 100):
        yield from rows_of(build_corpus(window(size)), blind=True)
    yield from rows_of(build_corpus([d | {"url": None} for d in window(300)]))
    yield from rows_of(build_corpus([d | {"url": None, "title": ""} for d in window(300)]))
    vocabulary = {tag: tag for document in documents for tag in document["tags"]}
    for size in (15, 150):
        yield from rows_of(build_corpus(window(size), uris=vocabulary))


def fit_prior(rows: TrainingRows, epochs: int = EPOCHS) -> Prior:
    rng = np.random.default_rng(0)

    def random(*shape: int) -> np.ndarray:
        return (rng.standard_normal(shape) / np.sqrt(shape[0])).astype(np.float32)

    sample = rows.features(slice(0, None, 11))[rows.filled[::11]]
    network = Network(
        first=random(sample.shape[1], HIDDEN),
        first_bias=np.zeros(HIDDEN, np.float32),
        second=random(HIDDEN, NARROW),
        context=random(HIDDEN, NARROW) / 5,
        second_bias=np.zeros(NARROW, np.float32),
        last=random(NARROW),
        last_bias=np.full(1, -3, np.float32),
    )
    # The floor keeps a feature that hardly varies here from swamping the rest elsewhere.
    start = Prior(sample.mean(axis=0), sample.std(axis=0) + 0.15, network)
    order = np.concatenate([rng.permutation(len(rows.table)) for _ in range(epochs)])
    return structs.replace(start, network=descend(start, rows, order, RATE, DECAY))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder of NAME/train.jsonl.gz")
    paths = sorted(parser.parse_args().corpora.glob("*/train.jsonl.gz"))
    rows = TrainingRows.join([part for path in paths for part in varied_rows(read_jsonl(path))])
    storage.write(fit_prior(rows), PRIOR_FILE)
    print(f"Wrote {PRIOR_FILE} from {len(rows.table):,} training rows.")


if __name__ == "__main__":
    main()
