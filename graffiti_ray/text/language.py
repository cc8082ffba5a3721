"""Which stemmer and stop words suit a collection."""

from collections import Counter
from collections.abc import Iterable

import Stemmer
from msgspec import Struct

_ALWAYS = ("en", "zh", "ja")  # they turn up anywhere, and rarely clash with another language
_LEAST_SHARE = 0.05


class Language(Struct, frozen=True):
    stemmer: str
    stop_words: frozenset[str]


def detect_language(documents: Iterable[list[str]], keep: set[str]) -> Language:
    """Judge by the stop words in some documents' folded words. No word in `keep` is stopped."""
    import stopwordsiso

    lists = {code: stopwordsiso.stopwords(code) for code in sorted(stopwordsiso.langs())}
    votes: Counter[str] = Counter()
    for words in documents:
        distinct = {word for word in words if len(word) > 1 and word.isalpha()}
        hits = {code: len(distinct & lists[code]) for code in ("en", *lists)}
        best = max(hits, key=hits.__getitem__)
        if hits[best] >= 3:
            votes[best] += 1
    codes = [code for code, n in votes.most_common() if n >= _LEAST_SHARE * votes.total()]
    stop_words = set().union(*(lists[code] for code in (*codes, *_ALWAYS)))
    stemmer = next(filter(_has_stemmer, codes), "en")
    return Language(stemmer, frozenset(stop_words - keep - {"c", "r"}))


def _has_stemmer(code: str) -> bool:
    try:
        Stemmer.Stemmer(code)
    except KeyError:
        return False
    return True
