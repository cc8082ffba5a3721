"""The weights that rank discovered topics."""

from collections import Counter

import numpy as np

from benchmarks.topic_weights.fitting import Rows, fit_perceptron
from graffiti_ray.models.names import name_forms
from graffiti_ray.models.perceptron import Perceptron
from graffiti_ray.tags.discovery.choosing import shared_phrases
from graffiti_ray.tags.discovery.features import phrase_features
from graffiti_ray.tags.discovery.pages import Page, opening_length

COMMONEST = 900  # phrases of each collection


def rows_of(documents: list[dict], titles_only: bool, weight: float) -> Rows:
    """The truth is a tag's documents over twice those that name it: many have it unnamed."""
    length = 0 if titles_only else opening_length(len(documents))
    phrases = shared_phrases([Page(d["title"], d["text"][:length], d["url"]) for d in documents])
    uses: Counter[str] = Counter()
    for tag, count in Counter(tag.casefold() for d in documents for tag in d["tags"]).items():
        uses.update(dict.fromkeys(name_forms(tag, phrases.language)[:2], count))
    tagged = []
    for phrase in range(min(len(phrases), COMMONEST)):
        [(words, _)] = phrases.spellings(phrase).most_common(1)
        forms = name_forms(" ".join(words), phrases.language)
        tagged.append(max(uses[form] for form in forms))
    naming = phrases.documents.lengths()[:COMMONEST]
    truth = np.minimum(np.array(tagged) / naming / 2, 1)
    return Rows(phrase_features(phrases)[:COMMONEST], truth, weight * np.sqrt(naming))


def fit(corpora: dict[str, list[dict]]) -> dict[str, Perceptron]:
    parts = []
    for name, documents in corpora.items():
        weight = 0.3 if name[-3] == "-" else 1  # most features are those of English
        samples = [documents[-1000:], documents[:400], documents[-3000:]]
        parts += [rows_of(sample, False, weight) for sample in samples]
        if documents[0]["title"]:
            parts += [rows_of(sample, True, weight) for sample in samples[:2]]
    return {"discovery": fit_perceptron(parts, units=1, penalty=1e-3)}
