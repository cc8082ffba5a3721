"""Where a text names a declared tag: by its name, a part of the name, or its description."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, distinct, longest_cover
from graffiti_ray.models.names import ALIAS, VERBATIM, Mentions, Names, index_names, name_words
from graffiti_ray.models.topic import Topic
from graffiti_ray.text.filler import FILLER, NOISE
from graffiti_ray.text.language import Language
from graffiti_ray.text.lexicon import CAPITAL, stem_words
from graffiti_ray.text.spans import find_spans
from graffiti_ray.text.tokens import TEXT, TITLE, URL, Tokens

NAMING_FEATURES = 3
_MOST_DESCRIBING = 40  # words of one description
_DESCRIBING = 0.9  # what such a word counts for beside the name, in a description of a few
_COMMON_SHARE = 0.3  # of the documents: a word in so many describes nothing


class Cues(Struct):
    names: Names  # a cue is a name or a single word
    topics: int
    naming: Rows  # cues by topics: how far the cue stands for the topic's name
    parts: Rows  # cues by topics: the cue's share of a name of several words
    name_sizes: np.ndarray  # each topic's words

    @classmethod
    def of(cls, topics: Sequence[Topic], language: Language, sample: Tokens) -> Cues:
        """The sample tells which words are common."""
        named = [[topic.tag, *topic.variants] for topic in topics]
        described = [describing_words(topic, language) for topic in topics]
        parted = [_content_words(topic.tag, language) for topic in topics]
        cues = sorted(
            {cue for lists in (named, described, parted) for some in lists for cue in some}
        )
        number = {cue: n for n, cue in enumerate(cues)}
        names = index_names(cues, [], np.zeros(len(cues)), language)
        found = names.mentions(find_spans(sample))
        holders = distinct(sample.document[found.start] * len(cues) + found.tag)
        shares = np.bincount(holders % len(cues), minlength=len(cues)) / (sample.documents + 30)

        naming, parts = np.zeros((2, len(cues), len(topics)), np.float32)
        for topic in range(len(topics)):
            words = [number[word] for word in described[topic]]
            strength = _DESCRIBING * min(1, 2.5 / np.sqrt(len(words) or 1))
            naming[words, topic] = strength * (1 - shares[words] / _COMMON_SHARE).clip(0)
            naming[[number[name] for name in named[topic]], topic] = 1
            words = [number[word] for word in parted[topic]]
            rarity = -np.log(shares[words] + 0.003)
            parts[words, topic] = rarity / rarity.sum()
        sizes = np.array([len(name_words(topic.tag)) for topic in topics])
        return cls(names, len(topics), _sparse(naming), _sparse(parts), sizes)

    def features(self, tokens: Tokens) -> np.ndarray:
        """(documents, topics, features). The first few say how far the topic is named at all."""
        found = self.names.mentions(find_spans(tokens))
        field, position = tokens.field[found.start], tokens.position[found.start]
        strength = np.where(found.closeness == ALIAS, 0.6, 1.0)
        title, text = (field == TITLE) * strength, (field == TEXT) * strength
        capital = tokens.lexicon.shape[tokens.word[found.start]] & CAPITAL > 0
        by_name, by_part = (_Tally(self, cues, found, tokens) for cues in (self.naming, self.parts))
        # "Iron" within "cast iron" names only the second, if both are topics.
        longest = longest_cover(found.start, found.size, len(tokens.word))
        lengths = tokens.field_lengths()
        text_words = lengths[TEXT, :, None]
        in_text = by_name.total(text)
        features = [
            by_name.best(strength),
            by_part.covered(field != TEXT),
            by_part.covered(field == TEXT),
            by_name.best(title),
            by_name.best((field == URL) * strength),
            by_name.best(text),
            np.log1p(in_text),
            np.sqrt(in_text / (text_words + 20)),
            by_name.best(text * 20 / (position + 20)),
            by_name.best(title * 3 / (position + 3)),
            by_name.best(found.closeness == VERBATIM),
            by_name.best(longest[found.start] == found.size),
            by_name.best(text * capital * tokens.follows[found.start]),
            np.log1p(by_part.total(text)),
            np.log1p(text_words),
            np.minimum(self.name_sizes, 3),
        ]
        return np.stack(np.broadcast_arrays(*features), axis=-1).astype(np.float32)


class _Tally:
    """From a value for each mention of a cue to (documents, topics)."""

    def __init__(self, cues: Cues, weights: Rows, found: Mentions, tokens: Tokens) -> None:
        places, counts = weights.entries(found.tag)
        mention = np.arange(len(counts)).repeat(counts)
        cells = tokens.document[found.start[mention]] * cues.topics + weights.columns[places]
        # A name and its variant may both fit the same words: the stronger one counts.
        order = np.lexsort((-weights.values[places], found.start[mention], cells))
        pairs = cells[order] * len(tokens.word) + found.start[mention[order]]
        kept = order[np.unique(pairs, return_index=True)[1]]
        self._mention, self._cells, self._places = mention[kept], cells[kept], places[kept]
        self._weights = weights.values[self._places]
        self._shape = tokens.documents, cues.topics

    def total(self, values: np.ndarray) -> np.ndarray:
        sums = np.bincount(self._cells, values[self._mention] * self._weights, np.prod(self._shape))
        return sums.reshape(self._shape)

    def best(self, values: np.ndarray) -> np.ndarray:
        most = np.zeros(self._shape)
        np.maximum.at(most.ravel(), self._cells, values[self._mention] * self._weights)
        return most

    def covered(self, counted: np.ndarray) -> np.ndarray:
        """The sum over the distinct cues."""
        at = counted[self._mention].nonzero()[0]
        at = at[np.unique(self._cells[at] << 24 | self._places[at], return_index=True)[1]]
        sums = np.bincount(self._cells[at], self._weights[at], np.prod(self._shape))
        return sums.reshape(self._shape)


def _sparse(table: np.ndarray) -> Rows:
    rows, columns = table.nonzero()
    return Rows.of(rows, columns, table[rows, columns], len(table))


def _content_words(text: str, language: Language) -> list[str]:
    return list(dict.fromkeys(word for word in name_words(text) if word not in language.stop_words))


def describing_words(topic: Topic, language: Language) -> list[str]:
    words, filler = (
        _content_words(topic.about, language),
        set(stem_words(f"{NOISE} {FILLER}".split(), language)),
    )
    stems = stem_words(words, language)
    telling = [word for word, stem in zip(words, stems, strict=True) if stem not in filler]
    return telling[:_MOST_DESCRIBING]
