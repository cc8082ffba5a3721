"""Train all four models and write them into one directory."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from graffiti_ray.models import storage
from graffiti_ray.models.corpus import Corpus, Pool
from graffiti_ray.models.papers.training import train_atr, train_term_models
from graffiti_ray.models.preparation import prepare
from graffiti_ray.models.settings import ModelSettings
from graffiti_ray.models.spelling import learn_spelling
from graffiti_ray.models.trained import Catalogue, Trained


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
    progress("Preparing", 0.0)
    prepared = prepare(corpus, settings.max_tags)
    examples = prepared.examples
    graffiti, similar = train_term_models(examples, settings)
    atr = train_atr(examples, settings)
    keys, titles, urls = (
        [column[row] for row in prepared.rows]
        for column in (corpus.keys, corpus.titles, corpus.urls)
    )
    trained = Trained(
        settings=settings,
        language=prepared.language,
        tags=prepared.tags,
        uris=prepared.uris,
        commonest=np.argsort(-prepared.uses, kind="stable"),
        open_vocabulary=examples.open_vocabulary,
        names=examples.names,
        spelling=learn_spelling(prepared.tags, []),
        catalogue=Catalogue.of(keys, titles, urls, examples.labels),
        held_out=np.zeros((len(prepared.tags), 2), np.int32),
        graffiti=graffiti,
        atr=atr,
        similar=similar,
        blend=similar,
    )
    storage.save(trained, directory)
    progress("Done", 1.0)
