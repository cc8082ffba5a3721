"""Tags as words: where a text names a tag."""

from collections.abc import Sequence

import numpy as np
import regex
from msgspec import Struct

from graffiti_ray.arrays import Rows, distinct, find, group, scramble
from graffiti_ray.text.language import Language
from graffiti_ray.text.lexicon import fold_word, hash_texts, is_word, stem_words
from graffiti_ray.text.spans import Spans
from graffiti_ray.text.tokenizer import split_words

# How closely a mention matches. An alias is the initials, or the name less "(its qualifier)".
ALIAS, INFLECTED, VERBATIM = 1, 2, 3
_TAGS_PER_KEY = 4
_QUALIFIER = regex.compile(r"(?<=\w)\s*\(.*\)$")


def name_words(name: str) -> list[str]:
    return [fold_word(word) for word in split_words(name) if is_word(word)]


def name_forms(words: list[str], language: Language) -> list[str]:
    """A name verbatim, and then stemmed in each way that a span can be."""
    glued = "".join(words)
    *stems, glued_stem = stem_words([*words, glued], language)
    return [glued, "".join(words[:-1] + stems[-1:]), "".join(stems), glued_stem]


class Mentions(Struct):
    """Ordered by tag within a span, and by size and start among spans."""

    start: np.ndarray  # a token
    size: np.ndarray
    tag: np.ndarray
    closeness: np.ndarray


class Names(Struct):
    """Numbers from `tag_count` up stand for banned tags."""

    tag_count: int
    keys: np.ndarray
    tags: Rows  # for each key, with the closeness as value
    sieve: np.ndarray  # spares most spans the search in `keys`

    def mentions(self, spans: Spans) -> Mentions:
        per_kind, tokens = spans.whole.size, spans.whole.shape[1]
        bits = len(self.sieve).bit_length() - 1
        likely = (self.sieve.take(scramble(spans.keys, bits)) & spans.whole).ravel().nonzero()[0]
        found, rows = find(self.keys, spans.keys.ravel()[likely])
        places, counts = self.tags.entries(rows)
        kind, span = np.divmod(likely[found].repeat(counts), per_kind)
        closeness = self.tags.values[places].astype(np.int64)
        closeness -= (closeness == VERBATIM) & (kind > 0)
        packed = np.sort(span << 32 | self.tags.columns[places] << 2 | closeness)
        closest = np.ones(len(packed), bool)
        closest[:-1] = packed[:-1] >> 2 != packed[1:] >> 2
        packed = packed[closest]
        size, start = np.divmod(packed >> 32, tokens)
        return Mentions(start, size + 1, (packed & 0xFFFFFFFF) >> 2, packed & 3)


def index_names(
    tags: Sequence[str], banned: Sequence[str], uses: np.ndarray, language: Language
) -> Names:
    entries: list[tuple[str, int, int]] = []
    for number, name in enumerate([*tags, *banned]):
        words = name_words(name)
        verbatim, *stemmed = name_forms(words, language)
        forms = {**dict.fromkeys(stemmed, INFLECTED), verbatim: VERBATIM}
        if number < len(tags):
            forms = dict.fromkeys(_aliases(name, words, language), ALIAS) | forms
        entries += [(form, number, closeness) for form, closeness in forms.items() if form]
    keys, rows = group(hash_texts([form for form, _, _ in entries]))
    numbers, closeness = np.array([entry[1:] for entry in entries], np.int64).reshape(-1, 2).T
    order = np.lexsort((-np.append(uses, np.zeros(len(banned)))[numbers], -closeness, rows))
    order = order[np.arange(len(order)) - rows[order].searchsorted(rows[order]) < _TAGS_PER_KEY]
    bits = (32 * len(keys) + 2).bit_length()
    sieve = np.zeros(1 << bits, bool)
    sieve[distinct(scramble(keys, bits))] = True
    by_key = Rows.of(rows[order], numbers[order], closeness[order], len(keys))
    return Names(len(tags), keys, by_key, sieve)


def _aliases(name: str, words: list[str], language: Language) -> list[str]:
    if _QUALIFIER.search(name):
        return name_forms(name_words(_QUALIFIER.sub("", name)), language)
    initials = "".join(word[0] for word in words if word not in ("and", "of"))
    if len(words) > 1 and initials.isascii() and initials not in language.stop_words:
        return [initials] if len(initials) > 2 else []
    return []
