"""The weights by which meaning corrects the blend. Fit them again when the blend changes."""

from collections.abc import Iterator

import numpy as np

from benchmarks.topic_weights.encoding import default_encoder, encode, vectors_of
from benchmarks.topic_weights.fitting import Rows, fit_perceptron
from graffiti_ray.document import fold_tag
from graffiti_ray.models.fitting import fit_model
from graffiti_ray.models.meaning.rescoring import find_candidates
from graffiti_ray.models.meaning.stage import Meaning
from graffiti_ray.models.perceptron import Perceptron
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.operations.answers import CANDIDATES
from graffiti_ray.settings.models import ModelSettings

# Documents to learn from, the documents after them to predict, and how many are left after those.
TRIALS = [(2500, 500, 0), (600, 250, 600), (100, 150, 1000), (15, 100, 1200)]


def rows_of(past: list[dict], future: list[dict], titles_only: bool) -> Iterator[Rows]:
    """Asks with whole texts and with titles, whichever the collection has."""
    examples = [
        Example(
            d["url"], "" if titles_only else d["text"], d["title"], d["url"], d["date"], d["tags"]
        )
        for d in past
    ]
    model = fit_model(examples, ModelSettings(paper_models=False), processes=1)
    index = Meaning.fit(default_encoder(), examples, encode=encode).index
    for cut in (True,) if titles_only else (False, True):
        queries = [Query("" if cut else d["text"], d["title"], d["url"]) for d in future]
        answers = model.suggest_batch(queries, k=CANDIDATES)
        scores = [{fold_tag(s.tag): s.score for s in answer if not s.new} for answer in answers]
        found = find_candidates(index, queries, vectors_of(queries), scores)
        for document, each in zip(future, found, strict=True):
            if each:
                truth = np.isin(each.tags, list(map(fold_tag, document["tags"])))
                weights = np.full(len(truth), 0.5 if cut else 1)
                yield Rows(each.features, truth, weights, each.logits)


def fit(corpora: dict[str, list[dict]]) -> dict[str, Perceptron]:
    parts: list[Rows] = []
    for documents in (documents for name, documents in corpora.items() if name[-3] != "-"):
        for learnt, predicted, left in TRIALS:
            stop = len(documents) - left
            past, future = (
                documents[: stop - predicted][-learnt:],
                documents[stop - predicted : stop],
            )
            parts += rows_of(past, future, titles_only=False)
            parts += rows_of(past, future, titles_only=True)
    return {"meaning": fit_perceptron(parts, units=8, penalty=1e-4)}
