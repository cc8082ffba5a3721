"""What happened to each tag and word in each example, and a log that counts it up to any point."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import (
    Rows,
    distinct,
    find,
    member,
    narrowed,
    pair,
    pick,
    run_starts,
    search,
)
from graffiti_ray.models.batch import Batch
from graffiti_ray.models.blend.vectors import STEM, TERM_BITS, is_whole, term_ids
from graffiti_ray.models.names import VERBATIM
from graffiti_ray.text.lexicon import CAPITAL
from graffiti_ray.text.spans import ALL_STEMMED
from graffiti_ray.text.tokens import TITLE

# What can happen to a tag in a document. A hit is a mention of a tag that the document has.
USE, MENTION, HIT, TITLE_MENTION, TITLE_HIT = range(5)
TAG_EVENTS = 5
# What can happen to a word: it occurs, it lies in, before or after a hit, or it opens the title.
# A word's key is its term, with one of these in the bits above.
OCCURS, INSIDE, BEFORE, AFTER, OPENS = (role << TERM_BITS for role in range(5))
OPENING_WORDS = 2
_EXAMPLE_BITS = 28


def tag_key(tags: np.ndarray, event: np.ndarray | int) -> np.ndarray:
    return tags * TAG_EVENTS + event


def title_openings(batch: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first word of each title and its first two: their document, further words and key."""
    tokens, spans = batch.tokens, batch.spans
    firsts = ((tokens.field == TITLE) & (tokens.position == 0)).nonzero()[0]
    further, at = spans.whole[:OPENING_WORDS].take(firsts, axis=1).nonzero()
    at = firsts[at]
    return (
        tokens.document[at],
        further,
        term_ids(spans.keys[ALL_STEMMED][further, at], STEM | OPENS),
    )


def log_entries(keys: np.ndarray, examples: np.ndarray | int) -> np.ndarray:
    """An entry is one number: a key, then an example (28 bits)."""
    return keys.astype(np.int64, copy=False) << _EXAMPLE_BITS | examples


def keys_of(entries: np.ndarray) -> np.ndarray:
    return entries >> _EXAMPLE_BITS


def examples_of(entries: np.ndarray) -> np.ndarray:
    return entries & ((1 << _EXAMPLE_BITS) - 1)


class EventLog(Struct):
    """For each key, the examples in which it happened. A cutoff is how many examples may count."""

    entries: np.ndarray  # sorted
    shortened_keys: np.ndarray  # those whose oldest entries are gone
    dropped: np.ndarray  # how many, for each of them

    @classmethod
    def of(cls, parts: list[np.ndarray]) -> EventLog:
        nothing = np.zeros(0, np.int64)
        entries = np.concatenate([nothing, *parts])
        entries.sort()
        return cls(entries, nothing, nothing)

    def place(self, keys: np.ndarray, cutoffs: np.ndarray | int) -> np.ndarray:
        """The difference between two places of a key counts its examples in between."""
        return search(self.entries, log_entries(keys, cutoffs))

    def places(self, keys: np.ndarray, cutoffs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each key's entries start, and where those before its cutoff stop."""
        first = keys.astype(np.int64, copy=False) << _EXAMPLE_BITS
        places = search(self.entries, np.array([first, first + cutoffs]))
        return places[0], places[1]

    def count(self, keys: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
        starts, stops = self.places(keys, cutoffs)
        counts = stops - starts
        if len(self.dropped):
            found, places = find(self.shortened_keys, keys.ravel())
            counts.ravel()[found] += self.dropped[places]
        return counts

    def has(self, keys: np.ndarray, examples: np.ndarray) -> np.ndarray:
        return member(self.entries, log_entries(keys, examples))

    def examples(self, places: np.ndarray) -> np.ndarray:
        return examples_of(pick(self.entries, places))

    def shortened(self, latest: int) -> EventLog:
        """With only each key's latest examples. It counts right from the last cutoff on."""
        keys = keys_of(self.entries)
        old = np.zeros(len(keys), bool)
        old[:-latest] = keys[:-latest] == keys[latest:]
        keys = keys[old]
        starts = run_starts(keys).nonzero()[0]
        dropped = narrowed(np.diff(starts, append=len(keys)))
        return EventLog(self.entries[~old], keys[starts], dropped)

    def extended(self, entries: np.ndarray) -> EventLog:
        entries = distinct(entries)
        merged = np.insert(self.entries, self.entries.searchsorted(entries), entries)
        return EventLog(merged, self.shortened_keys, self.dropped)

    def without(self, examples: np.ndarray) -> EventLog:
        kept = np.isin(examples_of(self.entries), examples, invert=True, kind="table")
        return EventLog(self.entries[kept], self.shortened_keys, self.dropped)


class Events(Struct):
    """The logs' entries for a run of examples."""

    tags: np.ndarray
    words: np.ndarray
    glued: np.ndarray  # tags that a text wrote as separate words

    @classmethod
    def of(cls, batch: Batch, counts: Rows, labels: Rows, first: int) -> Events:
        """`first` is the number of the batch's first example."""
        tokens, spans, mentions = batch.tokens, batch.spans, batch.mentions
        owners, example = labels.owners() + first, tokens.document + first
        tag, start, place = mentions.tag, mentions.start, example[mentions.start]
        hit = member(pair(owners, labels.columns), pair(place, tag))
        titled, real = tokens.field[start] == TITLE, tag < batch.names.tag_count
        tags = [log_entries(tag_key(labels.columns, USE), owners)]
        events = {MENTION: real, HIT: hit, TITLE_MENTION: real & titled, TITLE_HIT: hit & titled}
        tags += [log_entries(tag_key(tag[at], event), place[at]) for event, at in events.items()]

        whole = is_whole(counts.columns)
        words = [log_entries(counts.columns[whole], counts.owners()[whole] + first)]
        # Of phrases, only those in a title or with capitals: the rest would be too many.
        salient = (tokens.field == TITLE) | (tokens.lexicon.shape[tokens.word] & CAPITAL > 0)
        size, at = (spans.whole[1:3] & salient).nonzero()
        phrases = term_ids(spans.keys[ALL_STEMMED, size + 1, at], STEM)
        words.append(log_entries(phrases, example[at]))
        stems = term_ids(spans.keys[ALL_STEMMED, 0], STEM)
        start, stop = start[hit], (start + mentions.size)[hit]
        follows = np.append(tokens.follows, False)
        roles = [(INSIDE, start), (INSIDE, stop - 1), (BEFORE, start[follows[start]] - 1)]
        roles.append((AFTER, stop[follows[stop]]))
        words += [log_entries(stems[at] | role, example[at]) for role, at in roles]
        documents, _, openings = title_openings(batch)
        words.append(log_entries(openings, documents + first))

        glued = tag[hit & (mentions.size > 1) & (mentions.closeness == VERBATIM)]
        return cls(distinct(np.concatenate(tags)), distinct(np.concatenate(words)), distinct(glued))
