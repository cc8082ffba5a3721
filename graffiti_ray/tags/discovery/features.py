"""What tells a topic from a word that is merely common."""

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


def phrase_features(phrases: Phrases) -> np.ndarray:
    """(phrases, features)"""
    tokens, count = phrases.tokens, len(phrases)
    start, size = phrases.start, phrases.size
    owner = np.arange(count).repeat(np.diff(phrases.offsets))
    field, document = tokens.field[start], tokens.document[start]
    written, in_text = field != URL, field == TEXT

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, values, count)

    def share(holds: np.ndarray, among: np.ndarray = written) -> np.ndarray:
        """Of a phrase's occurrences, drawn towards that of all phrases when it has few."""
        usual = (holds & among).sum() / max(among.sum(), 1)
        return (total(holds & among) + usual) / (total(among) + 1)

    def documents_with(at: np.ndarray) -> np.ndarray:
        pairs = owner[at] * tokens.documents + document[at]
        return np.bincount(owner[at][run_starts(pairs)], minlength=count)

    documents, titles = phrases.documents.lengths(), documents_with(field == TITLE)
    shape = np.append(tokens.lexicon.shape[tokens.word], np.uint8(0))
    follows = np.append(tokens.follows, False)
    stop, folded = start + size, [fold_word(word) for word in phrases.words]
    word = np.append(tokens.word, 0)

    def is_one_of(words: str, at: np.ndarray) -> np.ndarray:
        wanted = set(words.split())
        return np.array([each in wanted for each in folded], bool)[word[at]]

    def ends_in(endings: tuple[str, ...]) -> np.ndarray:
        return np.array([each.endswith(endings) for each in folded], bool)[word[stop - 1]]

    text_words = np.count_nonzero(tokens.field == TEXT) / tokens.documents
    coherence, several = _coherence(phrases), total(size > 1) / np.diff(phrases.offsets)
    first, uses = phrases.offsets[:-1], np.bincount(group(tokens.lexicon.stem[tokens.word])[1])
    uses = uses[group(tokens.lexicon.stem[tokens.word])[1]]
    rarer_word, commoner_word = np.sort(uses[[start[first], stop[first] - 1]], axis=0)
    features = {
        "rank by documents": _log_rank(documents),
        "rank by titles": _log_rank(titles + documents / tokens.documents) * titles.any(),
        "documents": np.log(documents),
        "share of documents": np.log(documents / tokens.documents),
        "in very many": np.maximum(documents / tokens.documents - 0.1, 0),
        "in titles": np.log((titles + 0.5) / (documents + 1)) * titles.any(),
        "in URLs": np.sqrt(np.minimum(documents_with(field == URL) / documents, 2)),
        "repeated": np.log(total(written) / documents),
        "early": share(tokens.position[start] < 15, in_text),
        "opens a title": share(tokens.position[start] == 0, field == TITLE),
        "capitalised": share(shape[start] & CAPITAL > 0, in_text & follows[start]),
        "lower case": share(shape[start] & CAPITAL == 0),
        "inner capital": share(shape[start] & INNER_CAPITAL > 0),
        "ideographs": share(shape[start] & IDEOGRAPH > 0),
        "hyphenated": share((shape[start] | shape[stop]) & LINKED > 0),
        "words": share(size > 1) + share(size > 2),
        "letters": np.log(total(tokens.lexicon.length[word[start]]) / np.diff(phrases.offsets)),
        "after a content word": share(follows[start] & (shape[start - 1] & STOP == 0)),
        "before a content word": share(follows[stop] & (shape[stop] & STOP == 0)),
        "before a break": share(~follows[stop]),
        "same word before": _commonest_share(
            owner, word[start - 1], follows[start] & written, count
        ),
        "same word after": _commonest_share(owner, word[stop], follows[stop] & written, count),
        **{f"after {w}": share(follows[start] & is_one_of(w, start - 1)) for w in _BEFORE},
        **{f"before {w}": share(follows[stop] & is_one_of(w, stop)) for w in _AFTER},
        **{f"ends in {endings}": share(ends_in(endings)) for endings in _ENDINGS},
        "coherence": coherence,
        "coherence for its size": coherence + 0.5 * np.log(documents / tokens.documents).clip(-4),
        "several words": several,
        "several words, and common": several * _log_rank(documents),
        "share of its rarer word": several * np.log(np.diff(phrases.offsets) / rarer_word),
        "share of its commoner word": several * np.log(np.diff(phrases.offsets) / commoner_word),
        "a name": share(shape[start] & CAPITAL > 0, in_text & follows[start]) ** 3,
        "ends a title": share(~follows[stop], field == TITLE),
        "modifies": (1 - several) * share(follows[stop] & (shape[stop] & STOP == 0)) ** 2,
        "in title and text": np.log(
            (titles + documents_with(in_text) - documents + 0.5) / (titles + 1)
        ),
        "collection's text": np.full(count, np.log1p(text_words)),
        "collection's titles": np.full(count, titles.any()),
    }
    return np.column_stack(list(features.values()))


def _log_rank(values: np.ndarray) -> np.ndarray:
    return np.log(np.sort(-values).searchsorted(-values) + 5.0)


def _commonest_share(
    owner: np.ndarray, beside: np.ndarray, counted: np.ndarray, count: int
) -> np.ndarray:
    """How much of a phrase's use is next to one and the same word, as "cast" is to "iron"."""
    pairs, uses = np.unique(owner[counted] << 32 | beside[counted], return_counts=True)
    most = np.zeros(count, np.int64)
    np.maximum.at(most, pairs >> 32, uses)
    return most / (np.bincount(owner, minlength=count) + 1)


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
