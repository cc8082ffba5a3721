"""Scores for declared tags.

A document that names a tag is a first guess. A ridge regression from the documents' words to those
guesses then finds what such documents have in common, so that a post on Django gets `python`.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find
from graffiti_ray.models.blend.postings import Postings
from graffiti_ray.models.blend.vectors import Frequencies, count_terms
from graffiti_ray.models.declared.cues import NAMING_FEATURES, Cues, describing_words
from graffiti_ray.models.declared.kernel_ridge import KernelRidge
from graffiti_ray.models.declared.semantic import Semantic
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.log_odds import logistic, logit
from graffiti_ray.models.perceptron import shipped
from graffiti_ray.models.preparation import sample_language
from graffiti_ray.models.suggestion import Query
from graffiti_ray.models.topic import Topic
from graffiti_ray.text.language import Language
from graffiti_ray.text.tokenizer import document_words
from graffiti_ray.text.tokens import Tokens, number_words, read_documents

READ_CHARACTERS = 4000  # of each text
_PENALTY = 1.5


class Reading(Struct):
    """A batch of documents."""

    tokens: Tokens
    words: list[str]  # of the tokens' lexicon
    terms: Rows  # TF-IDF
    own: np.ndarray  # each one's row in the sample, or -1


class DeclaredModel(Struct):
    topics: list[Topic]
    language: Language
    cues: Cues
    frequencies: Frequencies
    names: Postings  # of the topics' names and descriptions
    members: np.ndarray  # hashes of the sample's texts, sorted like its rows
    sample: Postings
    ridge: KernelRidge  # to the topics' first guesses, and then to the encoder's if there is one
    named_shares: np.ndarray  # of the sample, for each topic
    semantic: Semantic | None = None

    @classmethod
    def fit(
        cls,
        topics: Sequence[Topic],
        sample: Sequence[Query],
        vectors: np.ndarray | None = None,
        name_vectors: np.ndarray | None = None,
    ) -> DeclaredModel:
        """The sample's tags are not read. With an encoder, each document and topic has a vector."""
        members, rows = np.unique(_text_hashes(sample), return_index=True)
        language, tokens = read_sample([sample[row] for row in rows.tolist()], topics)
        cues, counts = Cues.of(topics, language, tokens), count_terms(tokens)
        described = [(t.tag, ", ".join(describing_words(t, language)), None) for t in topics]
        spelt, _ = read_documents(described, language)
        name_counts = count_terms(spelt.tokens())
        frequencies = Frequencies.of([counts, name_counts])
        index, mentions = Postings.of(frequencies.weigh(counts)), cues.features(tokens)
        guesses = first_guesses(mentions)
        semantic, targets = None, guesses
        if vectors is not None and name_vectors is not None:
            semantic = Semantic.fit(vectors[rows], name_vectors, guesses)
            targets = np.hstack([guesses, semantic.guesses(vectors[rows])])
        return cls(
            list(topics),
            language,
            cues,
            frequencies,
            Postings.of(frequencies.weigh(name_counts)),
            members,
            index,
            KernelRidge.fit(_gram(index), targets, _PENALTY),
            (mentions[:, :, 0].sum(axis=0) + 0.5) / (len(rows) + 10),
            semantic,
        )

    def read(self, queries: Sequence[Query]) -> Reading:
        texts, words = number_words([_words(query) for query in queries], self.language)
        tokens, own = texts.tokens(), np.full(len(queries), -1)
        found, places = find(self.members, _text_hashes(queries))
        own[found] = places
        return Reading(tokens, words, self.frequencies.weigh(count_terms(tokens)), own)

    def scores(self, reading: Reading, vectors: np.ndarray | None) -> np.ndarray:
        """(queries, topics): the probability that the user would give the tag."""
        by_words, by_meaning = self.features(reading, vectors)
        logits = shipped("declared").logits(by_words)
        if self.semantic and vectors is not None and by_meaning is not None:
            with_meaning = shipped("declared_meaning").logits(np.dstack([by_words, by_meaning]))
            trust = self.semantic.trust * vectors.any(axis=1, keepdims=True)
            logits += trust * (with_meaning - logits)
        return logistic(logits)

    def features(
        self, reading: Reading, vectors: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Each is (queries, topics, features)."""
        mentions, words, own = self.cues.features(reading.tokens), reading.terms, reading.own
        guesses = first_guesses(mentions)
        predicted = self.ridge.predict(self.sample.similarities(words), own)
        common, common_by_meaning = np.hsplit(predicted, [len(self.topics)])
        usual = self.ridge.means[: len(self.topics)] + 0.003
        together = guesses + 2 * common.clip(0)
        features = [
            logit(guesses + 0.01),
            np.sqrt(self.names.similarities(words)),
            np.sqrt(common.clip(0)),
            np.arcsinh((common - usual) / np.sqrt(usual) * 5),
            np.log(usual),
            np.log(self.named_shares),
            np.log(self.named_shares) * mentions[:, :, 0],
            together / (together.max(axis=1, keepdims=True) + 0.15),
            np.log1p(guesses.sum(axis=1, keepdims=True) - guesses),
            np.log(np.clip(len(self.members), 30, 1000)),
            np.log(np.clip(len(self.topics), 8, 100)),
        ]
        by_words = np.dstack([mentions, *np.broadcast_arrays(*features)])
        if self.semantic is None or vectors is None:
            return by_words, None
        return by_words, self.semantic.features(vectors, own, common_by_meaning)


def first_guesses(mentions: np.ndarray) -> np.ndarray:
    """From the cues alone, and 0 where there is none."""
    cued = mentions[:, :, :NAMING_FEATURES].max(axis=2, initial=0).clip(max=1)
    return (logistic(shipped("mentions").logits(mentions)) * cued).astype(np.float32)


def _gram(index: Postings) -> np.ndarray:
    """The documents' similarities to each other."""
    by_term = index.to_scipy()
    return (by_term.T.tocsr() @ by_term).toarray()


def _words(query: Query) -> list[str]:
    return document_words(query.title[:READ_CHARACTERS], query.text[:READ_CHARACTERS], query.url)


def _text_hashes(queries: Sequence[Query]) -> np.ndarray:
    texts = (f"{q.url}\n{q.title[:READ_CHARACTERS]}\n{q.text[:READ_CHARACTERS]}" for q in queries)
    return key_hashes(text.encode(errors="replace").decode() for text in texts)


def read_sample(queries: Sequence[Query], topics: Sequence[Topic]) -> tuple[Language, Tokens]:
    documents = [_words(query) for query in queries]
    names = (name for topic in topics for name in (topic.tag, *topic.variants))
    language = sample_language(len(documents), documents.__getitem__, names)
    return language, number_words(documents, language)[0].tokens()
