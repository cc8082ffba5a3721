"""Which stemmer and stop words suit a collection."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import regex
import Stemmer
from msgspec import Struct

_ALWAYS = ("en", "zh", "ja")  # they turn up anywhere, and rarely clash with another language
_LEAST_SHARE = 0.05
_LEAST_HITS = 3
_SCRIPT = regex.compile(
    r"(?P<zh>\p{Han})|(?P<ja>[\p{Hiragana}\p{Katakana}])|(?P<ko>\p{Hangul})|(?P<th>\p{Thai})"
)


class Language(Struct, frozen=True):
    stemmer: str
    stop_words: frozenset[str]


def detect_language(documents: Iterable[list[str]], keep: set[str]) -> Language:
    """Judge by the stop words in some documents' folded words. No word in `keep` is stopped."""
    lists = _stop_lists()
    votes: Counter[str] = Counter()
    for words in documents:
        distinct = set(filter(_can_vote, words))
        hits = {code: len(distinct & lists[code]) for code in lists}
        best = max(hits, key=hits.__getitem__)
        if hits[best] >= _LEAST_HITS:
            votes[best] += 1
    codes = [code for code, n in votes.most_common() if n >= _LEAST_SHARE * votes.total()]
    stop_words = set().union(*(lists[code] for code in (*codes, *_ALWAYS)))
    stemmer = next(filter(_has_stemmer, codes), "en")
    return Language(stemmer, frozenset(stop_words - keep - {"c", "r"}))


def _stop_lists() -> dict[str, set[str]]:
    """English first, so that it wins a tie."""
    import stopwordsiso

    return {code: stopwordsiso.stopwords(code) for code in ("en", *sorted(stopwordsiso.langs()))}


def _can_vote(word: str) -> bool:
    return len(word) > 1 and word.isalpha()


def _has_stemmer(code: str) -> bool:
    try:
        Stemmer.Stemmer(code)
    except KeyError:
        return False
    return True


def document_languages(
    words: Sequence[str], documents: np.ndarray, word_ids: np.ndarray, count: int
) -> list[str]:
    """Each document's language or script, or "" if it shows none.

    The arrays pair each document with each of its distinct folded words.
    """
    lists = _stop_lists()
    numbers = {word: number for number, word in enumerate(words) if _can_vote(word)}
    marks = {
        code: [numbers[word] for word in stop & numbers.keys()] for code, stop in lists.items()
    }
    scripts = [(n, _SCRIPT.match(word)) for n, word in enumerate(words) if not word.isascii()]
    by_script = {name: [n for n, m in scripts if m and m[name]] for name in _SCRIPT.groupindex}
    voting = np.zeros(len(words), bool)
    for marked in (*marks.values(), *by_script.values()):
        voting[marked] = True
    documents, word_ids = documents[voting[word_ids]], word_ids[voting[word_ids]]

    def hits(marked: list[int]) -> np.ndarray:
        is_marked = np.zeros(len(words), bool)
        is_marked[marked] = True
        return np.bincount(documents[is_marked[word_ids]], minlength=count)

    # The first of equals wins.
    votes = {"": np.full(count, _LEAST_HITS - 1)} | {code: hits(marks[code]) for code in marks}
    languages = np.array(list(votes), object)[np.argmax(list(votes.values()), axis=0)]
    for name, marked in by_script.items():  # such texts quote much English, and Japanese has Han
        languages[hits(marked) >= 2] = name
    return languages.tolist()
