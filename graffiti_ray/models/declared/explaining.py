"""Why a document got a declared tag."""

from collections.abc import Iterator, Sequence

import numpy as np

from graffiti_ray.arrays import find, largest
from graffiti_ray.models.blend.vectors import STEM, term_ids
from graffiti_ray.models.declared.model import DeclaredModel
from graffiti_ray.models.explaining import TERMS_SHOWN, distinct_terms, find_mentions
from graffiti_ray.models.suggestion import Explanation, Query
from graffiti_ray.text.lexicon import STOP
from graffiti_ray.text.spans import find_spans

_LEAST_SHARE = 0.25  # of the strongest term's weight, for a term to be worth naming


def explain_topics(
    model: DeclaredModel, query: Query, topics: Sequence[int]
) -> Iterator[Explanation]:
    """The words that name each topic, and then those that the documents naming it share."""
    reading = model.read([query])
    tokens, words = reading.tokens, [reading.words[word] for word in reading.tokens.word]
    mentions = model.cues.names.mentions(find_spans(tokens))
    cues, counts = model.cues.naming.entries(mentions.tag)
    starts, sizes = mentions.start.repeat(counts), mentions.size.repeat(counts)

    content = (tokens.lexicon.shape[tokens.word] & STOP == 0).nonzero()[0]
    stems, first = np.unique(term_ids(tokens.lexicon.stem[tokens.word[content]], STEM), True)
    terms, values = reading.terms.row(0)
    at, places = find(stems, terms)
    for topic in topics:
        named = model.cues.naming.columns[cues] == topic
        phrases = [words[a : a + n] for a, n in zip(starts[named], sizes[named], strict=True)]
        weights = model.ridge.weights[:, topic] * (np.arange(len(model.members)) != reading.own[0])
        shares = values[at] * model.sample.term_sums(terms[at], weights)
        shares[shares < _LEAST_SHARE * shares.max(initial=0)] = 0
        shared = [[words[content[first[place]]]] for place in places[largest(shares, TERMS_SHOWN)]]
        yield Explanation(distinct_terms(phrases + shared), find_mentions(phrases, query), [])
