"""Train all four models and write them into one directory."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from graffiti_ray.models import storage
from graffiti_ray.models.blend.model import BlendModel
from graffiti_ray.models.blend.rehearsal import plan_lessons
from graffiti_ray.models.blend.training import adapt_network, block_calls, call, survey
from graffiti_ray.models.corpus import Corpus, Pool
from graffiti_ray.models.papers.training import train_atr, train_term_models
from graffiti_ray.models.preparation import prepare
from graffiti_ray.models.spelling import learn_spelling
from graffiti_ray.models.trained import Catalogue, Trained
from graffiti_ray.settings.models import ModelSettings


def warm_up() -> None:
    """Import what pool tasks need."""
    import scipy.linalg
    import scipy.sparse  # noqa: F401


def train_model(
    corpus: Corpus,
    settings: ModelSettings,
    pool: Pool,
    directory: Path,
    progress: Callable[[str, float], None],
) -> None:
    progress("Counting terms", 0.0)
    prepared = prepare(corpus, settings.max_tags)
    examples = prepared.examples
    shared = pool.share(examples)
    surveyed = survey(prepared, shared, pool)

    progress("Fitting the models", 0.2)
    calls = block_calls(surveyed, plan_lessons(len(examples), prepared.dated), shared, pool)
    calls += [(train_term_models, shared, settings), (train_atr, shared, settings)]
    *rehearsed, (graffiti, similar), atr = pool.map(call, calls)

    progress("Tuning the blend", 0.8)
    lessons = [part for _, parts in rehearsed for part in parts]
    network, held_out = adapt_network(lessons, examples, pool)

    progress("Writing the model", 0.95)
    columns = (corpus.keys, corpus.titles, corpus.urls)
    keys, titles, urls = ([column[row] for row in prepared.rows] for column in columns)
    first_uses = surveyed.scorers.history.first_use
    by_age = [prepared.tags[tag] for tag in first_uses.argsort(kind="stable")]
    trained = Trained(
        settings=settings,
        language=prepared.language,
        tags=prepared.tags,
        uris=prepared.uris,
        commonest=np.argsort(-prepared.uses, kind="stable"),
        open_vocabulary=examples.open_vocabulary,
        names=examples.names,
        spelling=learn_spelling(by_age, (prepared.tags[tag] for tag in surveyed.glued)),
        catalogue=Catalogue.of(keys, titles, urls, examples.labels),
        held_out=held_out,
        graffiti=graffiti,
        atr=atr,
        similar=similar,
        blend=BlendModel(surveyed.scorers, [block for block, _ in rehearsed], network),
    )
    storage.save(trained, directory)
    progress("Writing the model", 1.0)
