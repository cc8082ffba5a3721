"""What is known about each distinct word, as arrays.

Words are known by a polynomial hash, so that the hash of words glued together follows from
theirs and no vocabulary has to be loaded.
"""

from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

import numpy as np
import Stemmer
from msgspec import Struct

from graffiti_ray.text.language import Language
from graffiti_ray.text.tokenizer import FIELD, LINKS, PARAGRAPH, SITE

WORD, SITE_WORD, PUNCTUATION, PARAGRAPH_MARK, FIELD_MARK = range(5)
# The bits of Lexicon.shape.
STOP, LINKED, CAPITAL, INNER_CAPITAL, DIGIT, NUMBER, IDEOGRAPH, DOTTED = (1 << n for n in range(8))

_BASE = 0x9E3779B97F4A7C15
_LONGEST = 1024
_POWERS = np.cumprod(np.array([1] + [_BASE] * _LONGEST, np.uint64))
_INVERSES = np.cumprod(np.array([1] + [pow(_BASE, -1, 1 << 64)] * _LONGEST, np.uint64))
_KINDS = {SITE: SITE_WORD, PARAGRAPH: PARAGRAPH_MARK, FIELD: FIELD_MARK}
# The lengths of a word's pieces: two beginnings and an end. Ideographs say more per character.
_PIECE_LENGTHS = np.array([[4, 6, 5], [1, 2, 1]])
_PIECE_SALTS = np.array([0x51ED27, 0x51ED27, 0xC2B2AE], np.uint64) << np.uint64(32)


class Lexicon(Struct):
    kind: np.ndarray
    shape: np.ndarray
    length: np.ndarray
    exact: np.ndarray  # the hash of the folded word
    stem: np.ndarray
    exact_shift: np.ndarray  # hash(a + b) = hash(a) + shift(a) * hash(b)
    stem_shift: np.ndarray
    pieces: np.ndarray  # (words, 3), 0 for none: they link inflections and compounds


def fold_word(word: str) -> str:
    folded = word.casefold()
    return folded[1:] if word[0] in LINKS and len(word) > 1 and folded != ".net" else folded


def is_word(word: str) -> bool:
    """Neither punctuation nor a mark."""
    return len(word) > 1 or word.isalnum()


def _shape(word: str) -> int:
    shape = 0
    if word[0] in LINKS:
        shape = LINKED | DOTTED if word[0] == "." else LINKED
        word = word[1:]
    if not word.islower():
        shape |= CAPITAL * word[:1].isupper() | IDEOGRAPH * ("\u3040" <= word < "\ua000")
        shape |= INNER_CAPITAL * (word[1:] != word[1:].lower()) | NUMBER * word[:1].isdigit()
    if not word.isalpha():
        shape |= DIGIT * any(map(str.isdigit, word))
    return shape


@lru_cache(maxsize=1 << 14)  # most words of a document were in earlier ones
def _describe(word: str) -> tuple[str, int, int]:
    """Its folded form, kind and shape."""
    kind = _KINDS.get(word[0], WORD if is_word(word) else PUNCTUATION)
    return fold_word(word), kind, _shape(word)


def _running_hashes(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sums whose differences are hashes, and each text's start and length in them."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    starts = lengths.cumsum() - lengths
    codes = np.frombuffer(("\0" + "".join(texts)).encode("utf-32-le", "replace"), np.uint32)
    sums = codes.astype(np.uint64)
    sums[1:] *= _POWERS.take(np.arange(len(codes) - 1) - starts.repeat(lengths), mode="clip")
    return sums.cumsum(), starts, lengths


def hash_texts(texts: Sequence[str]) -> np.ndarray:
    sums, starts, lengths = _running_hashes(texts)
    return sums[starts + lengths] - sums[starts]


def stem_words(folded: list[str], language: Language) -> list[str]:
    # A stemmer may not be shared between threads, and a new one costs little.
    return Stemmer.Stemmer(language.stemmer, 0).stemWords(folded)


def build_lexicon(words: Sequence[str], language: Language) -> Lexicon:
    count = len(words)
    described = list(map(_describe, words))
    folded = list(map(itemgetter(0), described))
    kind, shape = (np.fromiter(map(itemgetter(n), described), np.uint8, count) for n in (1, 2))
    sums, starts, lengths = _running_hashes(folded + stem_words(folded, language))
    hashes, shifts = sums[starts + lengths] - sums[starts], _POWERS[lengths]
    shape |= np.fromiter(map(language.stop_words.__contains__, folded), np.uint8, count)

    wanted = _PIECE_LENGTHS[(shape & IDEOGRAPH > 0).view(np.uint8)]
    start, length = starts[count:, None], lengths[count:, None]
    size = np.minimum(wanted, length)
    skipped = (length - size) * (0, 0, 1)
    pieces = (sums[start + skipped + size] - sums[start + skipped]) * _INVERSES[skipped]
    usable = (length >= wanted) & ((kind == WORD) & (shape & (STOP | NUMBER) == 0))[:, None]
    return Lexicon(
        kind=kind,
        shape=shape,
        length=lengths[:count],
        exact=hashes[:count],
        stem=hashes[count:],
        exact_shift=shifts[:count],
        stem_shift=shifts[count:],
        pieces=(pieces + _PIECE_SALTS) * usable,
    )
