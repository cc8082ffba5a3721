"""The papers' models, from counts that the pool makes chunk by chunk and that add up.

Each is fitted twice: without the newest chunk to calibrate it, and then with it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from graffiti_ray.models.batch import Batch, Examples
from graffiti_ray.models.papers.atr import AtrModel, AtrSums
from graffiti_ray.models.papers.calibration import fit_calibration
from graffiti_ray.models.papers.graffiti import GraffitiModel, GraffitiSums
from graffiti_ray.models.papers.similar import SimilarModel
from graffiti_ray.models.papers.terms import CHUNK_DOCUMENTS, TermCounts, sum_frequencies
from graffiti_ray.models.pools import InlinePool, Pool
from graffiti_ray.settings.models import ModelSettings

_MOST_HELD_OUT = 300
_CALIBRATED_RANKS = 15
_CHUNK_WORDS = 300_000
_WORDS_FOR_THE_POOL = 1_500_000  # less is one task, which runs beside the blend's

Papers = tuple[GraffitiModel, AtrModel, SimilarModel]
Counted = tuple[TermCounts, AtrSums]


def papers_call(
    examples: Examples, shared_examples: Any, settings: ModelSettings, pool: Pool
) -> tuple[Any, ...]:
    """A function and its arguments, for the pool. It gives the three models, or three Nones."""
    if not settings.paper_models:
        return (tuple, [None] * 3)
    if examples.texts.lengths.sum() < _WORDS_FOR_THE_POOL:
        return (train_papers, shared_examples, settings)
    return (_fit, shared_examples, settings, _count(examples, shared_examples, pool))


def train_papers(examples: Examples, settings: ModelSettings) -> Papers:
    return _fit(examples, settings, _count(examples, examples, InlinePool()))


def _chunks(examples: Examples) -> list[slice]:
    """The last one is held out, and there is at least one before it."""
    older = len(examples) - min(len(examples) // 5, _MOST_HELD_OUT)
    chunks = list(examples.texts.select(slice(older)).chunks(CHUNK_DOCUMENTS, _CHUNK_WORDS))
    return [*(chunks or [slice(0, 0)]), slice(older, len(examples))]


def _count(examples: Examples, shared_examples: Any, pool: Pool) -> list[Counted]:
    return pool.map(_count_chunk, [(shared_examples, chunk) for chunk in _chunks(examples)])


def _count_chunk(examples: Examples, chunk: slice) -> Counted:
    batch = Batch(examples.texts.select(chunk).tokens(), examples.names)
    labels = examples.labels.select(np.arange(chunk.start, chunk.stop))
    return TermCounts.of(batch.tokens), AtrSums.of(batch, labels)


def _fit(examples: Examples, settings: ModelSettings, counted: list[Counted]) -> Papers:
    from scipy.sparse import hstack

    chunks, tag_count = _chunks(examples), examples.names.tag_count
    keys, having = sum_frequencies([terms for terms, _ in counted])
    common = having >= settings.min_term_documents
    kept = common | (keys & 1 == 0)  # every word, and the common phrases
    keys, common = keys[kept], common[kept]
    *older_chunks, newest = (terms.matrix(keys) for terms, _ in counted)
    older, first_held_out = hstack(older_chunks, format="csr"), chunks[-1].start
    labels = examples.labels.to_scipy(tag_count).astype(np.int32)
    older_sums = GraffitiSums.of(older[common], labels[:first_held_out])
    newest_sums = GraffitiSums.of(newest[common], labels[first_held_out:])

    def graffiti(whole: bool) -> GraffitiModel:
        sums = older_sums + newest_sums if whole else older_sums
        return GraffitiModel.fit(keys[common], sums, settings)

    def atr(whole: bool) -> AtrModel:
        sums = [sums for _, sums in counted]
        return AtrModel.fit(sums if whole else sums[:-1], tag_count, settings)

    def similar(whole: bool) -> SimilarModel:
        matrix = hstack([older, newest], format="csr") if whole else older
        return SimilarModel.fit(keys, matrix, labels[: matrix.shape[1]], settings)

    tokens = examples.texts.select(chunks[-1]).tokens()
    held_out = Batch(tokens, examples.names, examples.open_vocabulary)

    def calibrated[Paper: (GraffitiModel, SimilarModel, AtrModel)](
        fit: Callable[[bool], Paper],
    ) -> Paper:
        rankings, model = fit(False).rank(held_out, _CALIBRATED_RANKS), fit(True)
        model.calibration = fit_calibration(
            [
                (model.scale(ranking.raw), np.isin(ranking.tags, examples.labels.row(row)[0]))
                for row, ranking in enumerate(rankings, first_held_out)
                if ranking.raw is not None
            ]
        )
        return model

    return calibrated(graffiti), calibrated(atr), calibrated(similar)
