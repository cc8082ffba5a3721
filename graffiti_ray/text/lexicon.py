"""What is known about each distinct word, as arrays.

Words are known by a polynomial hash, so that the hash of words glued together follows from
theirs and no vocabulary has to be loaded.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import filterfalse
from operator import itemgetter

import numpy as np
import Stemmer
from msgspec import Struct

from graffiti_ray.text.korean import stem_korean
from graffiti_ray.text.language import Language
from graffiti_ray.text.tokenizer import FIELD, HANGUL, LINKS, PARAGRAPH, SITE

WORD, SITE_WORD, PUNCTUATION, PARAGRAPH_MARK, FIELD_MARK = range(5)
# The bits of Lexicon.shape.
STOP, LINKED, CAPITAL, INNER_CAPITAL, DIGIT, NUMBER, IDEOGRAPH, DOTTED = (1 << n for n in range(8))

_BASE = 0x9E3779B97F4A7C15
_LONGEST = 1024
_MOST_REMEMBERED = 1 << 16  # words, at about 300 bytes each
_POWERS = np.cumprod(np.array([1] + [_BASE] * _LONGEST, np.uint64))
_INVERSES = np.cumprod(np.array([1] + [pow(_BASE, -1, 1 << 64)] * _LONGEST, np.uint64))
_KINDS = {SITE: SITE_WORD, PARAGRAPH: PARAGRAPH_MARK, FIELD: FIELD_MARK}
# The lengths of a word's pieces: two beginnings and an end. A row each for letters, ideographs
# and Hangul's syllables.
_PIECE_LENGTHS = np.array([[4, 6, 5], [1, 2, 1], [2, 3, 2]])
_FROM_THE_END = np.array([0, 0, 1])
_PIECE_SALTS = np.array([0x51ED27, 0x51ED27, 0xC2B2AE], np.uint64) << np.uint64(32)
_PLAIN_WORD, _HAN_WORD = bytes((WORD, 0, 0, 0)), bytes((WORD, IDEOGRAPH, 1, 0))  # see _describe
_CAPITAL_WORD = bytes((WORD, CAPITAL, 0, 0))
_HANGUL = re.compile(f"[{HANGUL}]")
# One letter and one digit is a name of its own (S3, R2), unlike C99.
_VERSIONED = re.compile(r"(\D{2,}|\D(?=\d\d$))\d{1,4}(?:\.\d+)*")


class Lexicon(Struct):
    kind: np.ndarray
    shape: np.ndarray
    length: np.ndarray
    exact: np.ndarray  # the hash of the folded word
    stem: np.ndarray
    versioned: np.ndarray  # a name with a version stuck on, like "Python3"
    base: np.ndarray  # the hash of that name, and for other words the stem
    exact_shift: np.ndarray  # hash(a + b) = hash(a) + shift(a) * hash(b)
    stem_shift: np.ndarray
    pieces: np.ndarray  # (words, 3), 0 for none: they link inflections and compounds


# A word's row of the lexicon, were there no stop words.
_FACTS = np.dtype(
    [(name, np.uint64) for name in ("exact", "stem", "base", "exact_shift", "stem_shift")]
    + [("pieces", np.uint64, 3), ("length", np.int64)]
    + [("kind", np.uint8), ("shape", np.uint8), ("versioned", bool)],
    align=True,
)


def fold_word(word: str) -> str:
    folded = word.casefold().replace("i\u0307", "i")  # İ folds to an i with a second dot
    return folded[1:] if word[0] in LINKS and len(word) > 1 and not is_dot_net(word) else folded


def is_dot_net(word: str) -> bool:
    """The one word whose dot is not a link."""
    return word.lower().rstrip("0123456789") == ".net"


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


def _describe(word: str) -> tuple[str, bytes]:
    """Its folded form, and a byte each for its kind, shape, row of `_PIECE_LENGTHS`, and the
    length of its name if it has a version."""
    if word.islower() and word.isalpha():
        return word.casefold(), _PLAIN_WORD
    if "\u4e00" <= word < "\ua000":
        return word, _HAN_WORD
    if word.isascii() and word.istitle() and word.isalpha():
        return word.lower(), _CAPITAL_WORD
    kind = _KINDS.get(word[0], WORD if is_word(word) else PUNCTUATION)
    folded, shape = fold_word(word), _shape(word)
    script = 1 if shape & IDEOGRAPH else 2 if "가" <= word[0] <= "힣" else 0
    versioned = shape & DIGIT and kind == WORD and _VERSIONED.fullmatch(folded)
    return folded, bytes((kind, shape, script, versioned.end(1) if versioned else 0))


def _running_hashes(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sums whose differences are hashes, and each text's start and length in them."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    starts = np.add.accumulate(lengths) - lengths
    codes = np.frombuffer(("\0" + "".join(texts)).encode("utf-32-le", "replace"), np.uint32)
    sums = codes.astype(np.uint64)
    sums[1:] *= _POWERS.take(np.arange(len(codes) - 1) - starts.repeat(lengths), mode="clip")
    return np.add.accumulate(sums, out=sums), starts, lengths


def hash_texts(texts: Sequence[str]) -> np.ndarray:
    sums, starts, lengths = _running_hashes(texts)
    return sums[starts + lengths] - sums[starts]


def stem_words(folded: list[str], language: Language) -> list[str]:
    # A stemmer may not be shared between threads, and a new one costs little.
    stems: list[str] = Stemmer.Stemmer(language.stemmer, 0).stemWords(folded)
    letters = "".join(folded)
    if letters.isascii() or not _HANGUL.search(letters):
        return stems
    return [stem_korean(stem) if _HANGUL.match(stem[-1:]) else stem for stem in stems]


def build_lexicon(words: Sequence[str], language: Language) -> Lexicon:
    work_out = _analyse if len(words) > _MOST_REMEMBERED else _recall
    folded, facts = work_out(words, language)
    stop = np.frombuffer(bytes(map(language.stop_words.__contains__, folded)), bool)
    lexicon = Lexicon(*itemgetter(*Lexicon.__struct_fields__)(facts))
    lexicon.shape = lexicon.shape | stop  # STOP is the lowest bit
    lexicon.pieces = lexicon.pieces * ~stop[:, None]
    return lexicon


@lru_cache(maxsize=4)
def _remembered(stemmer: str) -> dict[str, tuple[str, bytes]]:
    """For each word, its folded form and its facts."""
    return {}


def _recall(words: Sequence[str], language: Language) -> tuple[list[str], np.ndarray]:
    """As `_analyse`, which is spared the words of earlier documents."""
    known = _remembered(language.stemmer)
    if new := list(filterfalse(known.__contains__, words)):
        folded, facts = _analyse(new, language)
        records = facts.view(f"V{facts.itemsize}").tolist()
        known.update(zip(new, zip(folded, records, strict=True), strict=True))
        if len(known) > _MOST_REMEMBERED:
            _remembered.cache_clear()  # not `known.clear()`: other threads may be reading it
    entries = list(map(known.__getitem__, words))
    facts = np.frombuffer(b"".join(map(itemgetter(1), entries)), _FACTS)
    return list(map(itemgetter(0), entries)), facts


def _analyse(words: Sequence[str], language: Language) -> tuple[list[str], np.ndarray]:
    """Each word's folded form and its `_FACTS`."""
    count = len(words)
    described = list(map(_describe, words))
    folded = list(map(itemgetter(0), described))
    traits = np.frombuffer(b"".join(map(itemgetter(1), described)), np.uint8)
    kind, shape, script, name_length = traits.reshape(count, 4).T
    sums, starts, lengths = _running_hashes(folded + stem_words(folded, language))
    hashes, shifts = sums[starts + lengths] - sums[starts], _POWERS[lengths]

    facts = np.zeros(count, _FACTS)
    facts["kind"], facts["shape"], facts["length"] = kind, shape, lengths[:count]
    facts["exact"], facts["exact_shift"] = hashes[:count], shifts[:count]
    facts["stem"], facts["stem_shift"] = hashes[count:], shifts[count:]
    facts["base"] = hashes[count:]
    if len(versioned := name_length.nonzero()[0]):
        start = starts[versioned]
        facts["versioned"][versioned] = True
        facts["base"][versioned] = sums[start + name_length[versioned]] - sums[start]

    wanted = _PIECE_LENGTHS.take(script, axis=0)
    start, length = starts[count:, None], lengths[count:, None]
    size = np.minimum(wanted, length)
    skipped = (length - size) * _FROM_THE_END
    start = start + skipped
    pieces = (sums[start + size] - sums[start]) * _INVERSES[skipped]
    usable = (length >= wanted) & ((kind == WORD) & (shape & NUMBER == 0))[:, None]
    facts["pieces"] = (pieces + _PIECE_SALTS) * usable
    return folded, facts
