"""The steps that train the blend. The heavy ones are tasks for the pool."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Struct, structs

from graffiti_ray.arrays import Rows, distinct
from graffiti_ray.models.batch import Batch, Examples
from graffiti_ray.models.blend.history import Events, History
from graffiti_ray.models.blend.likeness import Likeness
from graffiti_ray.models.blend.network import Network
from graffiti_ray.models.blend.rehearsal import Plan, rehearse_block
from graffiti_ray.models.blend.routing import divide
from graffiti_ray.models.blend.scorers import KNOWN, Scorers
from graffiti_ray.models.blend.tuning import Lessons, Prior, tune
from graffiti_ray.models.blend.vectors import Frequencies, count_terms
from graffiti_ray.models.corpus import Pool
from graffiti_ray.models.preparation import Prepared
from graffiti_ray.text.tokens import Texts

_RUNS = 2
_WORDS_PER_TASK = 300_000
_MOST_UNTAGGED = 20_000  # enough to tell common words from rare ones

Call = tuple[Any, ...]  # a function and its arguments


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Lets tasks of several kinds share one round of the pool."""
    return function(*arguments)


class Survey(Struct):
    scorers: Scorers
    vectors: Rows
    members: list[np.ndarray]  # of each block
    glued: np.ndarray


def read_examples(examples: Examples, chunk: slice) -> tuple[Rows, Events]:
    batch = Batch(examples.texts.select(chunk).tokens(), examples.names)
    counts = count_terms(batch.tokens)
    labels = examples.labels.select(np.arange(chunk.start, chunk.stop))
    return counts, Events.of(batch, counts, labels, chunk.start)


def read_untagged(texts: Texts, chunk: slice) -> Rows:
    return count_terms(texts.select(chunk).tokens())


def survey(prepared: Prepared, shared_examples: Any, pool: Pool) -> Survey:
    """Read every document once, and set up the scorers that only count."""
    examples = prepared.examples
    chunks = list(examples.texts.chunks(4096, _WORDS_PER_TASK)) or [slice(0, 0)]
    calls: list[Call] = [(read_examples, shared_examples, chunk) for chunk in chunks]
    untagged = prepared.untagged.select(slice(-_MOST_UNTAGGED, None))
    if len(untagged):
        shared = pool.share(untagged)
        calls += [
            (read_untagged, shared, chunk) for chunk in untagged.chunks(4096, _WORDS_PER_TASK)
        ]
    results = pool.map(call, calls)
    counts, events = map(list, zip(*results[: len(chunks)], strict=True))
    frequencies = Frequencies.of(counts + results[len(chunks) :])
    vectors = Rows.stack([frequencies.weigh(part) for part in counts])
    del results, counts
    fixed = prepared.uris is not None
    history = History.of(events, examples.labels, len(prepared.tags), fixed, prepared.dated)
    likeness = Likeness.of(prepared.tags, prepared.language, frequencies)
    router, members = divide(vectors)
    glued = distinct(np.concatenate([part.glued for part in events]))
    return Survey(Scorers(frequencies, history, likeness, router), vectors, members, glued)


def block_calls(surveyed: Survey, plan: Plan, shared_examples: Any, pool: Pool) -> list[Call]:
    """Each gives a block and its lessons."""
    scorers, vectors = surveyed.scorers, surveyed.vectors
    homes = scorers.router.route(vectors.select(plan.examples))
    shared = pool.share(scorers)
    return [
        (
            rehearse_block,
            shared_examples,
            shared,
            rows,
            vectors.select(rows),
            plan.select(homes == n),
        )
        for n, rows in enumerate(surveyed.members)
    ]


def adapt_network(
    lessons: list[Lessons], examples: Examples, pool: Pool
) -> tuple[Network, np.ndarray]:
    """The network; and for each tag its uses in plain lessons, and how many made the top five."""
    prior, tag_count = Prior.shipped(), examples.names.tag_count
    if not lessons:
        return prior.for_raw_features(prior.network), np.zeros((tag_count, 2), np.int32)
    shared = pool.share(lessons)
    results = pool.map(_adapt_once, [(prior, shared, seed) for seed in range(_RUNS)])
    # Short runs from one start end close together, and their mean beats each of them.
    runs = zip(*(structs.astuple(network) for network, _ in results), strict=True)
    network = Network(*(np.mean(weights, axis=0) for weights in runs))
    plain = np.concatenate([part.examples[part.plain] for part in lessons])
    counted = (examples.labels.select(plain).columns, np.concatenate([f for _, f in results]))
    held_out = np.column_stack([np.bincount(tags, minlength=tag_count) for tags in counted])
    return network, held_out.astype(np.int32)


def _adapt_once(prior: Prior, lessons: list[Lessons], seed: int) -> tuple[Network, np.ndarray]:
    """Also gives the right tags in the top five, for this run's share of the lessons."""
    network = tune(prior, Lessons.join(lessons), seed)
    found = [np.zeros(0, np.int64)]
    for part in lessons[seed::_RUNS]:
        logits = network.logits(part.table.astype(np.float32), part.filled)
        ranks = np.where(part.filled, -logits, np.inf).argsort(axis=1).argsort(axis=1)
        found.append(part.tags[((ranks < 5) & part.right & part.plain[:, None])[:, KNOWN]])
    return network, np.concatenate(found)
