"""Fit each paper model twice: without the newest examples to calibrate it, then on all."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from graffiti_ray.models.batch import Batch, Examples
from graffiti_ray.models.papers.atr import AtrModel, AtrSums
from graffiti_ray.models.papers.calibration import fit_calibration
from graffiti_ray.models.papers.graffiti import GraffitiModel
from graffiti_ray.models.papers.similar import SimilarModel
from graffiti_ray.models.papers.terms import count_terms
from graffiti_ray.settings.models import ModelSettings

_MOST_HELD_OUT = 300
_CALIBRATED_RANKS = 15

Paper = TypeVar("Paper", GraffitiModel, SimilarModel, AtrModel)


def _older(examples: Examples) -> int:
    return len(examples) - min(len(examples) // 5, _MOST_HELD_OUT)


def _calibrated(fit: Callable[[int], Paper], examples: Examples) -> Paper:
    older = _older(examples)
    newest = examples.texts.select(slice(older, None)).tokens()
    rankings = fit(older).rank(
        Batch(newest, examples.names, examples.open_vocabulary), _CALIBRATED_RANKS
    )
    model = fit(len(examples))
    model.calibration = fit_calibration(
        [
            (model.scale(ranking.raw), np.isin(ranking.tags, examples.labels.row(row)[0]))
            for row, ranking in enumerate(rankings, older)
            if ranking.raw is not None
        ]
    )
    return model


def train_term_models(
    examples: Examples, settings: ModelSettings
) -> tuple[GraffitiModel, SimilarModel]:
    keys, counts = count_terms(examples.texts, settings.min_term_documents)
    return (
        _calibrated(
            lambda n: GraffitiModel.fit(examples.first(n), keys, counts[:n], settings), examples
        ),
        _calibrated(
            lambda n: SimilarModel.fit(examples.first(n), keys, counts[:n], settings), examples
        ),
    )


def train_atr(examples: Examples, settings: ModelSettings) -> AtrModel:
    older = _older(examples)
    sums = [AtrSums.of(examples, chunk) for chunk in examples.first(older).texts.chunks()]
    newest = AtrSums.of(examples, slice(older, len(examples)))
    tags = examples.names.tag_count
    return _calibrated(
        lambda n: AtrModel.fit(sums if n == older else [*sums, newest], tags, settings), examples
    )
