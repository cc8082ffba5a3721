"""Make the network's training rows: score examples as if they lay in the future."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, member, pair
from graffiti_ray.models.batch import Batch, Examples
from graffiti_ray.models.blend.ridge import Block, fading_rate, fit_block
from graffiti_ray.models.blend.scorers import FeatureTable, Scorers
from graffiti_ray.models.blend.search import Ridges
from graffiti_ray.models.blend.tuning import TrainingRows
from graffiti_ray.models.names import VERBATIM

_MOST_EXAMPLES = 4000
_SHARE_OF_VARIANTS = 0.25  # extra rows, cut to the title or with some tags given
_LONGEST_GAP = 0.25  # of the past: a model serves for a while after its last example
_SHARE_UP_TO_DATE = 0.2  # of the rows: they have no gap, as when each document is learnt at once
_ROWS_AT_ONCE = 128


class Plan(Struct):
    """One entry per training row, ordered by cutoff."""

    examples: np.ndarray
    cutoffs: np.ndarray
    title_only: np.ndarray
    given_share: np.ndarray

    def select(self, at: np.ndarray | slice) -> Plan:
        return Plan(self.examples[at], self.cutoffs[at], self.title_only[at], self.given_share[at])


def plan_backtest(count: int, dated: bool) -> Plan:
    rng = np.random.default_rng(0)
    plain = np.arange(max(count // 5, count - _MOST_EXAMPLES), count)
    variants = rng.permutation(plain)[: int(len(plain) * _SHARE_OF_VARIANTS)]
    examples = np.append(plain, variants)
    kinds = np.append(np.zeros(len(plain)), 1 + np.arange(len(variants)) % 2)
    gaps = rng.random(len(examples)) * np.minimum(examples * _LONGEST_GAP, 2000) * dated
    gaps[rng.random(len(examples)) < _SHARE_UP_TO_DATE] = 0
    cutoffs = examples - gaps.astype(np.int64)
    plan = Plan(examples, cutoffs, kinds == 1, (kinds == 2) * rng.uniform(0.2, 0.9, len(kinds)))
    return plan.select(cutoffs.argsort(kind="stable"))


def backtest_block(
    examples: Examples, scorers: Scorers, members: np.ndarray, vectors: Rows, plan: Plan
) -> tuple[Block, list[TrainingRows]]:
    """Fit one block, and score the planned examples with it."""
    fading = fading_rate(len(examples), scorers.history.dated)
    block = fit_block(members, vectors, examples.labels.select(members), fading, len(examples))
    rows = []
    for chunk in examples.texts.select(plan.examples).chunks(_ROWS_AT_ONCE):
        part = plan.select(chunk)
        labels = examples.labels.select(part.examples)
        tokens = examples.texts.select(part.examples).tokens(part.title_only)
        batch = Batch(tokens, examples.names, given=_given(labels, part))
        queries = scorers.vectorize(batch, part.cutoffs)
        found = scorers.describe(queries, Ridges([block]).search(queries))
        plain = ~part.title_only & (part.given_share == 0)
        right = _answers(batch, found, labels)
        table = TrainingRows.packed(found.table)
        rows.append(TrainingRows(table, found.filled, right, found.tags, part.examples, plain))
    return block.for_serving(), rows


def _given(labels: Rows, plan: Plan) -> Rows:
    owners = labels.owners()
    draws = np.random.default_rng(plan.examples[0]).random(len(owners))
    return labels.where(draws < plan.given_share[owners])


def _answers(batch: Batch, found: FeatureTable, labels: Rows) -> np.ndarray:
    """(documents, slots): a known tag that the example has, or a phrase that spells one."""
    uses, mentions = pair(labels.owners(), labels.columns), batch.mentions
    known = member(uses, pair(np.arange(len(batch))[:, None], found.tags))
    hit = member(uses, pair(batch.tokens.document[mentions.start], mentions.tag))
    hits = pair(mentions.start, mentions.start + mentions.size)[
        hit & (mentions.closeness == VERBATIM)
    ]
    return np.hstack([known, np.isin(pair(found.spans[:, :, 0], found.spans[:, :, 1]), hits)])
