"""What tells a topic from a word that is merely common."""

from collections.abc import Callable
from operator import methodcaller

import numpy as np

from graffiti_ray.arrays import group, run_starts
from graffiti_ray.tags.discovery.phrases import Phrases
from graffiti_ray.text.lexicon import CAPITAL, IDEOGRAPH, INNER_CAPITAL, LINKED, STOP, fold_word
from graffiti_ray.text.tokens import TEXT, TITLE, URL

# In English, the word before or after tells a noun from a verb or an adjective.
_BEFORE = (
    "a an the my your our their",
    "of for in with on about from and using",
    "to i you we they it can will should not is are be",
)
_AFTER = ("a an the my your our their it them this", "of", "is are has and or")
_ENDINGS = (("ed", "ly"), ("ing",), ("s",), ("al", "ive", "ous", "able", "ful", "ic"))

Features = dict[str, np.ndarray]


def phrase_features(phrases: Phrases) -> np.ndarray:
    """(phrases, features)."""
    uses = _Uses(phrases)
    return np.column_stack(
        [*_spread(uses).values(), *_form(uses).values(), *_setting(uses).values()]
    )


class _Uses:
    """Every occurrence of every phrase."""

    def __init__(self, phrases: Phrases) -> None:
        tokens = phrases.tokens
        self.phrases, self.counts = phrases, np.diff(phrases.offsets)
        self.owner = np.arange(len(phrases)).repeat(self.counts)
        self.start, self.stop = phrases.start, phrases.start + phrases.size
        self.field = tokens.field[self.start]
        # For each token, and one more after the last.
        self.word, self.follows = np.append(tokens.word, 0), np.append(tokens.follows, False)
        self.shape = tokens.lexicon.shape[self.word]
        self.folded = [fold_word(word) for word in phrases.words]

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.owner, values, len(self.counts))

    def share(self, holds: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """Of a phrase's occurrences, drawn towards that of all phrases when it has few."""
        among = self.field != URL if among is None else among
        usual = (holds & among).sum() / max(among.sum(), 1)
        return (self.total(holds & among) + usual) / (self.total(among) + 1)

    def documents_in(self, field: int) -> np.ndarray:
        at, tokens = self.field == field, self.phrases.tokens
        pairs = self.owner[at] * tokens.documents + tokens.document[self.start[at]]
        return np.bincount(self.owner[at][run_starts(pairs)], minlength=len(self.counts))

    def word_is(self, test: Callable[[str], bool], at: np.ndarray) -> np.ndarray:
        return np.array([*map(test, self.folded)], bool)[self.word[at]]


def _spread(uses: _Uses) -> Features:
    """Over the documents and their parts."""
    tokens, documents = uses.phrases.tokens, uses.phrases.documents.lengths()
    titles, share = uses.documents_in(TITLE), documents / tokens.documents
    in_both, position = titles + uses.documents_in(TEXT) - documents, tokens.position[uses.start]
    text_words = np.count_nonzero(tokens.field == TEXT) / tokens.documents
    coherence = _coherence(uses.phrases)
    return {
        "rank by documents": _log_rank(documents),
        "rank by titles": _log_rank(titles + share) * titles.any(),
        "documents": np.log(documents),
        "share of documents": np.log(share),
        "in very many": np.maximum(share - 0.1, 0),
        "in titles": np.log((titles + 0.5) / (documents + 1)) * titles.any(),
        "in title and text": np.log((in_both + 0.5) / (titles + 1)),
        "in URLs": np.sqrt(np.minimum(uses.documents_in(URL) / documents, 2)),
        "repeated": np.log(uses.total(uses.field != URL) / documents),
        "early": uses.share(position < 15, uses.field == TEXT),
        "opens a title": uses.share(position == 0, uses.field == TITLE),
        "coherence": coherence,
        "coherence for its size": coherence + 0.5 * np.log(share).clip(-4),
        "collection's text": np.full(len(share), np.log1p(text_words)),
        "collection's titles": np.full(len(share), titles.any()),
    }


def _form(uses: _Uses) -> Features:
    """How it is written."""
    tokens, size, shape = uses.phrases.tokens, uses.phrases.size, uses.shape[uses.start]
    several, first = uses.total(size > 1) / uses.counts, uses.phrases.offsets[:-1]
    _, stems = group(tokens.lexicon.stem[tokens.word])
    ends = stems[[uses.start[first], uses.stop[first] - 1]]
    rarer_word, commoner_word = np.sort(np.bincount(stems)[ends], axis=0)
    capitalised = uses.share(shape & CAPITAL > 0, (uses.field == TEXT) & uses.follows[uses.start])
    endings = (uses.word_is(methodcaller("endswith", some), uses.stop - 1) for some in _ENDINGS)
    return {
        "capitalised": capitalised,
        "always capitalised": capitalised**3,
        "lower case": uses.share(shape & CAPITAL == 0),
        "inner capital": uses.share(shape & INNER_CAPITAL > 0),
        "ideographs": uses.share(shape & IDEOGRAPH > 0),
        "hyphenated": uses.share((shape | uses.shape[uses.stop]) & LINKED > 0),
        "letters": np.log(uses.total(tokens.lexicon.length[uses.word[uses.start]]) / uses.counts),
        "several words": several,
        "three words": uses.total(size > 2) / uses.counts,
        "several words, and rare": several * _log_rank(uses.phrases.documents.lengths()),
        "share of its rarer word": several * np.log(uses.counts / rarer_word),
        "share of its commoner word": several * np.log(uses.counts / commoner_word),
        **{f"ending {number}": uses.share(has) for number, has in enumerate(endings)},
    }


def _setting(uses: _Uses) -> Features:
    """The words on either side."""
    features = {}
    sides = ("before", uses.start - 1, uses.start, _BEFORE), ("after", uses.stop, uses.stop, _AFTER)
    for side, at, later, word_lists in sides:
        joined = uses.follows[later]
        features[f"content word {side}"] = uses.share(joined & (uses.shape[at] & STOP == 0))
        features[f"same word {side}"] = _commonest_share(uses, at, joined & (uses.field != URL))
        for words in word_lists:
            is_one = uses.word_is(set(words.split()).__contains__, at)
            features[f"{words} {side}"] = uses.share(joined & is_one)
    alone = uses.total(uses.phrases.size == 1) / uses.counts
    return features | {
        "break after": uses.share(~uses.follows[uses.stop]),
        "ends a title": uses.share(~uses.follows[uses.stop], uses.field == TITLE),
        "modifies another word": alone * features["content word after"] ** 2,
    }


def _log_rank(values: np.ndarray) -> np.ndarray:
    return np.log(np.sort(-values).searchsorted(-values) + 5.0)


def _commonest_share(uses: _Uses, beside: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """How much of a phrase's use is next to one and the same word, as "cast" is to "iron"."""
    width = len(uses.folded)
    pairs, counts = np.unique((uses.owner * width + uses.word[beside])[counted], return_counts=True)
    most = np.zeros(len(uses.counts), np.int64)
    np.maximum.at(most, pairs // width, counts)
    return most / (uses.counts + 1)


def _coherence(phrases: Phrases) -> np.ndarray:
    """How much more two documents with the phrase have in common than any two, in other words."""
    documents, counts = phrases.tokens.documents, phrases.documents.lengths()
    holds = phrases.documents.to_scipy(documents)
    weights = holds.multiply(np.log((documents + 1) / counts)[:, None]).tocsr()
    lengths = np.sqrt(weights.power(2).sum(axis=0) + 1)
    vectors = weights.multiply(1 / lengths).T.tocsr()  # (documents, phrases)
    sums = holds @ vectors
    sums.setdiag(0)
    squares = vectors.power(2)
    with_themselves = holds @ squares.sum(axis=1) - squares.sum(axis=0)
    within = (sums.power(2).sum(axis=1) - with_themselves) / np.maximum(counts * (counts - 1), 1)
    overall = ((vectors.sum(axis=0) / documents) ** 2).sum() + 1e-3
    return np.log((np.maximum(within, 0) * counts / overall + 5) / (counts + 5))
