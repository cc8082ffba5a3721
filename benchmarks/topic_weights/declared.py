"""The weights for declared tags. The authors' commonest tags stand in for declared ones."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.topic_weights.encoding import encode, vectors_of
from benchmarks.topic_weights.fitting import Rows, fit_perceptron, ship
from graffiti_ray.models.declared.cues import Cues
from graffiti_ray.models.declared.model import DeclaredModel, read_sample
from graffiti_ray.models.perceptron import Perceptron, shipped
from graffiti_ray.models.suggestion import Query
from graffiti_ray.models.topic import Topic

# The newest so many documents, less the newest so many, and the number of tags.
SAMPLES = [(2000, 1000, 30), (2400, 2000, 12), (2900, 2400, 60), (2960, 2900, 20), (2980, 2960, 8)]
NONE_WEIGHT = 0.5  # of a document with none of the tags, where its author may have missed one
NEGATIVES = 0.25  # the share that is kept of the plain ones, to save time


@dataclass
class Trial:
    topics: list[Topic]
    queries: list[Query]
    truth: np.ndarray  # (queries, topics)
    vectors: np.ndarray | None

    @classmethod
    def of(
        cls, documents: list[dict], tags: int, rare: list[str], titles_only: bool, english: bool
    ) -> Trial:
        uses = Counter(tag.casefold() for document in documents for tag in document["tags"])
        # People also declare tags that few of their documents call for, or none.
        names = sorted({*dict(uses.most_common(tags)), *rare[: tags // 3]})
        queries = [Query("" if titles_only else d["text"], d["title"], d["url"]) for d in documents]
        truth = [[name in map(str.casefold, d["tags"]) for name in names] for d in documents]
        vectors = vectors_of(queries) if english else None
        return cls(list(map(Topic, names)), queries, np.array(truth), vectors)

    def model(self) -> DeclaredModel:
        tags = [topic.tag for topic in self.topics]
        names = None if self.vectors is None else encode(tags, True)
        return DeclaredModel.fit(self.topics, self.queries, self.vectors, names)

    def rows(self, features: np.ndarray, meaning: bool = False) -> Rows:
        weights = np.where(self.truth.any(axis=1, keepdims=True), 1, NONE_WEIGHT)
        weights = weights * (1 if self.vectors is not None else 0.4) / len(self.queries) ** 0.4
        if meaning:
            weights = weights * self.vectors.any(axis=1, keepdims=True)
        plain = ~self.truth & (features[:, :, 0] == 0)
        kept = ~plain | (np.random.default_rng(0).random(plain.shape) < NEGATIVES)
        weights = weights * np.where(plain, 1 / NEGATIVES, 1)
        return Rows(features[kept], self.truth[kept], weights[kept])


def trials(name: str, documents: list[dict]) -> Iterator[Trial]:
    scale = min(len(documents) / 3000, 1)
    uses = Counter(tag.casefold() for document in documents for tag in document["tags"])
    for start, stop, tags in SAMPLES:
        rare = [tag for tag, _ in uses.most_common(300)[30:]]
        random.Random(start).shuffle(rare)
        sample = documents[-int(start * scale) : -int(stop * scale)]
        for titles_only in (False, True) if sample[0]["title"] else (False,):
            yield Trial.of(sample, tags, rare, titles_only, english=name[-3] != "-")


def fit(corpora: dict[str, list[dict]]) -> dict[str, Perceptron]:
    every = [trial for name, documents in corpora.items() for trial in trials(name, documents)]
    mentions = []
    for trial in every:
        language, tokens = read_sample(trial.queries, trial.topics)
        mentions.append(trial.rows(Cues.of(trial.topics, language, tokens).features(tokens)))
    ship("mentions", fit_perceptron(mentions, units=4, penalty=3e-4))  # the others build on it
    shipped.cache_clear()
    by_words, by_both = [], []
    for trial in every:
        model = trial.model()
        words, meaning = model.features(model.read(trial.queries), trial.vectors)
        by_words.append(trial.rows(words))
        if meaning is not None:
            by_both.append(trial.rows(np.dstack([words, meaning]), meaning=True))
    return {
        "declared": fit_perceptron(by_words, units=6, penalty=3e-4),
        "declared_meaning": fit_perceptron(by_both, units=6, penalty=3e-4),
    }
