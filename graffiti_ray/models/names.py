"""Tags as words: where a text names a tag."""

from collections.abc import Mapping, Sequence

import numpy as np
import regex
from msgspec import Struct

from graffiti_ray.arrays import Rows, find, group, merge_keyed, run_starts, scramble, spread
from graffiti_ray.document import fold_tag
from graffiti_ray.text.language import Language
from graffiti_ray.text.lexicon import fold_word, hash_texts, is_word, stem_words
from graffiti_ray.text.spans import EXACT, LAST_STEMMED, Spans
from graffiti_ray.text.tokenizer import split_words

# How closely a mention matches. ALIAS is the initials, or the name less "(its qualifier)".
# INFLECTED is also the name with a version, and any other label that the tag was given.
ALIAS, INFLECTED, VERBATIM = 1, 2, 3
_TAG_BITS, _CLOSENESS_BITS = 30, 2
_TAGS_PER_KEY = 4
_SIEVE_SLOTS_PER_KEY = 32
_QUALIFIER = regex.compile(r"(?<=\w)\s*\(.*\)$")


def name_words(name: str) -> list[str]:
    return [fold_word(word) for word in split_words(name) if is_word(word)]


def name_forms(name: str, language: Language) -> list[str]:
    return forms_of_words(name_words(name), language)


def forms_of_words(words: list[str], language: Language) -> list[str]:
    """A name verbatim, and then stemmed in each way that a span can be."""
    glued = "".join(words)
    *stems, glued_stem = stem_words([*words, glued], language)
    return [glued, "".join(words[:-1] + stems[-1:]), "".join(stems), glued_stem]


def name_keys(names: Sequence[str]) -> np.ndarray:
    """For each name, the exact key of the span that spells it."""
    return hash_texts(["".join(name_words(name)) or fold_tag(name) for name in names])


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

    @classmethod
    def of(cls, tag_count: int, keys: np.ndarray, tags: Rows) -> Names:
        bits = (_SIEVE_SLOTS_PER_KEY * len(keys) + 2).bit_length()
        sieve = np.zeros(1 << bits, bool)
        sieve[scramble(keys, bits)] = True
        return cls(tag_count, keys, tags, sieve)

    def extended(self, more: Names) -> Names:
        """With further tags, which are numbered after these and before the banned ones."""
        old = self.tags.columns + more.tag_count * (self.tags.columns >= self.tag_count)
        mine = Rows(self.tags.offsets, old, self.tags.values)
        theirs = Rows(more.tags.offsets, more.tags.columns + self.tag_count, more.tags.values)
        keys, tags = merge_keyed(self.keys, mine, more.keys, theirs)
        return Names.of(self.tag_count + more.tag_count, keys, tags)

    def mentions(self, spans: Spans) -> Mentions:
        bits = len(self.sieve).bit_length() - 1
        likely = (self.sieve[scramble(spans.keys, bits)] & spans.whole).ravel().nonzero()[0]
        found, rows = find(self.keys, spans.keys.ravel()[likely])
        hits = likely[found]
        if np.count_nonzero(spans.versioned):
            kept = ~_loses_named_version(spans, hits)
            hits, rows = hits[kept], rows[kept]
        places, counts = self.tags.entries(rows)
        kind, span = np.divmod(hits.repeat(counts), spans.whole.size)
        closeness = self.tags.values[places].astype(np.int64)
        closeness -= (closeness == VERBATIM) & (kind != EXACT)
        span, tag, closeness = _closest(span, self.tags.columns[places], closeness)
        size, start = np.divmod(span, len(spans.versioned))
        return Mentions(start, size + 1, tag, closeness)


def _loses_named_version(spans: Spans, hits: np.ndarray) -> np.ndarray:
    """Which hits (places in `spans.keys`) take "Python3" for `python` though `python3` is a tag."""
    kind, further_words, start = np.unravel_index(hits, spans.keys.shape)
    exact, last = kind == EXACT, start + further_words
    named = np.zeros(len(spans.versioned), bool)
    named[spread(start[exact], further_words[exact] + 1)] = True
    return (kind == LAST_STEMMED) & spans.versioned[last] & named[last]


def _closest(
    span: np.ndarray, tag: np.ndarray, closeness: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair of span and tag once, in order, with its highest closeness.

    One sort does it, of numbers laid out as: span (31 bits), tag (30), closeness (2).
    """
    packed = (span << _TAG_BITS | tag) << _CLOSENESS_BITS | closeness
    packed.sort()
    pairs, closeness = np.divmod(packed, 1 << _CLOSENESS_BITS)
    last = run_starts(pairs[::-1])[::-1]
    span, tag = np.divmod(pairs[last], 1 << _TAG_BITS)
    return span, tag, closeness[last]


def index_names(
    tags: Sequence[str],
    banned: Sequence[str],
    uses: np.ndarray,
    language: Language,
    aliases: Mapping[str, Sequence[str]] | None = None,
) -> Names:
    """`aliases` gives a tag's other labels, under its spelling in `tags`."""
    entries: list[tuple[str, int, int]] = []
    for number, name in enumerate([*tags, *banned]):
        words = name_words(name)
        verbatim, *inexact = forms_of_words(words, language)
        for label in aliases.get(name, ()) if aliases else ():
            inexact += name_forms(label, language)
        forms = {**dict.fromkeys(inexact, INFLECTED), verbatim: VERBATIM}
        if number < len(tags):
            forms = dict.fromkeys(_short_forms(name, words, language), ALIAS) | forms
        entries += [(form, number, closeness) for form, closeness in forms.items() if form]
    keys, rows = group(hash_texts([form for form, _, _ in entries]))
    numbers, closeness = np.array([entry[1:] for entry in entries], np.int64).reshape(-1, 2).T
    order = np.lexsort((-np.append(uses, np.zeros(len(banned)))[numbers], -closeness, rows))
    order = order[np.arange(len(order)) - rows[order].searchsorted(rows[order]) < _TAGS_PER_KEY]
    by_key = Rows.of(rows[order], numbers[order], closeness[order], len(keys))
    return Names.of(len(tags), keys, by_key)


def _short_forms(name: str, words: list[str], language: Language) -> list[str]:
    if _QUALIFIER.search(name):
        return name_forms(_QUALIFIER.sub("", name), language)
    initials = "".join(word[0] for word in words if word not in ("and", "of"))
    if len(words) > 1 and initials.isascii() and initials not in language.stop_words:
        return [initials] if len(initials) > 2 else []
    return []
