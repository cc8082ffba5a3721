"""Make the network's lessons: score examples as if they lay in the future."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows
from graffiti_ray.models.batch import Batch, Examples
from graffiti_ray.models.blend.ridge import Block, fading_rate, fit_block
from graffiti_ray.models.blend.scorers import Findings, Scorers
from graffiti_ray.models.blend.tuning import Lessons
from graffiti_ray.models.names import VERBATIM

_MOST_EXAMPLES = 4000
_SHARE_OF_VARIANTS = 0.25  # extra lessons, cut to the title or with some tags given
_LONGEST_GAP = 0.25  # of the past: a model serves for a while after its last example
_LESSONS_AT_ONCE = 128


class Plan(Struct):
    """One entry per lesson, ordered by horizon."""

    examples: np.ndarray
    horizons: np.ndarray
    title_only: np.ndarray
    given_share: np.ndarray

    def select(self, at: np.ndarray | slice) -> "Plan":
        return Plan(self.examples[at], self.horizons[at], self.title_only[at], self.given_share[at])


def plan_lessons(count: int, dated: bool) -> Plan:
    rng = np.random.default_rng(0)
    plain = np.arange(max(count // 5, count - _MOST_EXAMPLES), count)
    variants = rng.permutation(plain)[: int(len(plain) * _SHARE_OF_VARIANTS)]
    examples = np.append(plain, variants)
    kinds = np.append(np.zeros(len(plain)), 1 + np.arange(len(variants)) % 2)
    gaps = rng.random(len(examples)) * np.minimum(examples * _LONGEST_GAP, 2000) * dated
    horizons = examples - gaps.astype(np.int64)
    plan = Plan(examples, horizons, kinds == 1, (kinds == 2) * rng.uniform(0.2, 0.9, len(kinds)))
    return plan.select(horizons.argsort(kind="stable"))


def rehearse_block(
    examples: Examples, scorers: Scorers, members: np.ndarray, vectors: Rows, plan: Plan
) -> tuple[Block, list[Lessons]]:
    fading = fading_rate(len(examples), scorers.history.dated)
    block = fit_block(members, vectors, examples.labels.select(members), fading)
    lessons = []
    for chunk in examples.texts.select(plan.examples).chunks(_LESSONS_AT_ONCE):
        part = plan.select(chunk)
        labels = examples.labels.select(part.examples)
        tokens = examples.texts.select(part.examples).tokens(part.title_only)
        batch = Batch(tokens, examples.names, given=_given(labels, part))
        found = scorers.examine(scorers.ask(batch, part.horizons), [block])
        plain = ~part.title_only & (part.given_share == 0)
        right = _answers(batch, found, labels)
        table = found.table.astype(np.float16)
        lessons.append(Lessons(table, found.filled, right, found.tags, part.examples, plain))
    return block.for_serving(), lessons


def _given(labels: Rows, plan: Plan) -> Rows:
    owners = labels.owners()
    draws = np.random.default_rng(plan.examples[0]).random(len(owners))
    given = draws < plan.given_share[owners]
    return Rows.of(owners[given], labels.columns[given], labels.values[given], len(labels))


def _answers(batch: Batch, found: Findings, labels: Rows) -> np.ndarray:
    uses = labels.owners() << 32 | labels.columns
    known = np.isin(np.arange(len(batch))[:, None] << 32 | found.tags, uses)
    mentions = batch.mentions
    hit = np.isin(batch.tokens.document[mentions.start] << 32 | mentions.tag, uses)
    hits = (mentions.start << 32 | (mentions.start + mentions.size))[
        hit & (mentions.closeness == VERBATIM)
    ]
    return np.hstack([known, np.isin(found.spans[:, :, 0] << 32 | found.spans[:, :, 1], hits)])
