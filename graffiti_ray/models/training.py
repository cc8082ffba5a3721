"""Train all four models on one part of a collection."""

import numpy as np

from graffiti_ray.models.blend.backtest import plan_backtest
from graffiti_ray.models.blend.training import (
    adapt_network,
    assemble,
    block_calls,
    call,
    count_examples,
)
from graffiti_ray.models.corpus import Corpus
from graffiti_ray.models.papers.training import papers_call
from graffiti_ray.models.pools import Pool
from graffiti_ray.models.preparation import prepare
from graffiti_ray.models.spelling import learn_spelling
from graffiti_ray.models.trained import ExampleKeys, Trained
from graffiti_ray.settings.models import ModelSettings


def warm_up() -> None:
    """Import what pool tasks need."""
    import scipy.linalg
    import scipy.sparse  # noqa: F401


def train_part(corpus: Corpus, settings: ModelSettings, pool: Pool) -> Trained:
    prepared = prepare(corpus, settings.max_tags)
    examples = prepared.examples
    shared = pool.share(examples)
    counted = count_examples(prepared, shared, pool)

    calls = block_calls(counted, plan_backtest(len(examples), prepared.dated), shared, pool)
    calls.append(papers_call(examples, shared, settings, pool))
    *fitted, (graffiti, atr, similar) = pool.map(call, calls)

    rows = [part for _, parts in fitted for part in parts]
    yes = 0.5 + settings.verdict_margin
    [(network, held_out)] = pool.map(adapt_network, [(rows, shared, yes)])

    first_uses = counted.scorers.history.first_use
    by_age = [prepared.tags[tag] for tag in first_uses.argsort(kind="stable")]
    return Trained(
        settings=settings,
        language=prepared.language,
        tags=prepared.tags,
        uris=prepared.uris,
        commonest=np.argsort(-prepared.uses, kind="stable"),
        open_vocabulary=examples.open_vocabulary,
        names=examples.names,
        spelling=learn_spelling(by_age, (prepared.tags[tag] for tag in counted.glued)),
        keys=ExampleKeys.of(prepared.keys),
        held_out=held_out,
        graffiti=graffiti,
        atr=atr,
        similar=similar,
        blend=assemble(prepared, counted, [block for block, _ in fitted], network),
    )
