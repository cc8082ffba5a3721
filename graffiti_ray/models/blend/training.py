"""The steps that train the blend. The heavy ones are tasks for the pool."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Struct, structs

from graffiti_ray.arrays import Rows, distinct
from graffiti_ray.models.batch import Batch, Examples
from graffiti_ray.models.blend.backtest import Plan, backtest_block
from graffiti_ray.models.blend.events import EventLog, Events
from graffiti_ray.models.blend.history import History
from graffiti_ray.models.blend.likeness import Likeness
from graffiti_ray.models.blend.model import BlendModel
from graffiti_ray.models.blend.network import Network
from graffiti_ray.models.blend.rejections import RejectionIndex, Rejections
from graffiti_ray.models.blend.ridge import Block
from graffiti_ray.models.blend.routing import Router, divide
from graffiti_ray.models.blend.scorers import KNOWN, Scorers
from graffiti_ray.models.blend.search import Ridges
from graffiti_ray.models.blend.tuning import Prior, TrainingRows, tune
from graffiti_ray.models.blend.vectors import Frequencies, count_terms
from graffiti_ray.models.blend.votes import WORD_VOTERS
from graffiti_ray.models.log_odds import logistic
from graffiti_ray.models.pieces import MOST_UNTAGGED
from graffiti_ray.models.pools import Pool
from graffiti_ray.models.preparation import Prepared
from graffiti_ray.text.tokens import Texts

_WORDS_PER_TASK = 300_000

Call = tuple[Any, ...]  # a function and its arguments


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Lets tasks of several kinds share one round of the pool."""
    return function(*arguments)


class Counted(Struct):
    """What one reading of every document gives."""

    scorers: Scorers
    router: Router
    vectors: Rows
    members: list[np.ndarray]  # of each block
    glued: np.ndarray  # tags that a text wrote as separate words


def read_examples(examples: Examples, chunk: slice) -> tuple[Rows, Events]:
    batch = Batch(examples.texts.select(chunk).tokens(), examples.names)
    counts = count_terms(batch.tokens)
    labels = examples.labels.select(np.arange(chunk.start, chunk.stop))
    return counts, Events.of(batch, counts, labels, chunk.start)


def count_chunk(texts: Texts, chunk: slice) -> Rows:
    return count_terms(texts.select(chunk).tokens())


def count_examples(prepared: Prepared, shared_examples: Any, pool: Pool) -> Counted:
    """Read every document once, and set up the scorers that only count."""
    examples = prepared.examples
    chunks = list(examples.texts.chunks(4096, _WORDS_PER_TASK)) or [slice(0, 0)]
    calls: list[Call] = [(read_examples, shared_examples, chunk) for chunk in chunks]
    untagged = prepared.untagged.select(slice(-MOST_UNTAGGED, None))
    if len(untagged):
        shared = pool.share(untagged)
        calls += [(count_chunk, shared, chunk) for chunk in untagged.chunks(4096, _WORDS_PER_TASK)]
    results = pool.map(call, calls)
    counts, events = map(list, zip(*results[: len(chunks)], strict=True))
    frequencies = Frequencies.of(counts + results[len(chunks) :])
    vectors = Rows.stack(
        [frequencies.without_rare_terms(frequencies.weigh(part)) for part in counts]
    )
    del results, counts
    tags = EventLog.of([part.tags for part in events])
    words = EventLog.of([part.words for part in events])
    fixed = prepared.uris is not None
    history = History.of(examples.labels, tags, words, len(prepared.tags), fixed, prepared.dated)
    likeness = Likeness.of(prepared.tags, prepared.language, frequencies)
    router, members = divide(vectors)
    glued = distinct(np.concatenate([part.glued for part in events]))
    return Counted(Scorers(frequencies, history, likeness), router, vectors, members, glued)


def block_calls(counted: Counted, plan: Plan, shared_examples: Any, pool: Pool) -> list[Call]:
    """Each gives a block and its training rows."""
    vectors, scorers = counted.vectors, pool.share(counted.scorers)
    homes = counted.router.route(vectors.select(plan.examples))
    return [
        (
            backtest_block,
            shared_examples,
            scorers,
            rows,
            vectors.select(rows),
            plan.select(homes == n),
        )
        for n, rows in enumerate(counted.members)
    ]


def adapt_network(
    parts: list[TrainingRows], examples: Examples, yes: float
) -> tuple[Network, np.ndarray]:
    """The network; and for each tag its uses in plain rows, and how many of them scored `yes`."""
    prior, tag_count = Prior.shipped(), examples.names.tag_count
    held_out = np.zeros((tag_count, 2), np.int32)
    if not parts:
        return prior.for_raw_features(prior.network), held_out
    network = tune(prior, TrainingRows.join(parts))
    for part in parts:
        sure = logistic(network.logits(part.features(), part.filled)) >= yes
        found = part.tags[(sure & part.right & part.plain[:, None])[:, KNOWN]]
        np.add.at(held_out[:, 0], examples.labels.select(part.examples[part.plain]).columns, 1)
        np.add.at(held_out[:, 1], found, 1)
    return network, held_out


def assemble(
    prepared: Prepared, counted: Counted, blocks: list[Block], network: Network
) -> BlendModel:
    """The model for serving, which needs less of the words' history than the backtest did."""
    scorers, rejected = counted.scorers, prepared.rejected
    history = structs.replace(scorers.history, words=scorers.history.words.shortened(WORD_VOTERS))
    indexes = []
    if rejected.tags:
        counts = (count_chunk(rejected.texts, chunk) for chunk in rejected.texts.chunks())
        vectors = Rows.stack([scorers.frequencies.weigh(part) for part in counts])
        serials = np.zeros(len(vectors), np.int64)
        indexes = [RejectionIndex.of(Rejections.of(rejected.keys, serials, vectors, rejected.tags))]
    ridges = Ridges(blocks, counted.router)
    return BlendModel(structs.replace(scorers, history=history), ridges, network, indexes)
