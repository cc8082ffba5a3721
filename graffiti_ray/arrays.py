"""Ragged and sparse arrays on numpy alone: importing scipy would slow every cold start."""

from collections.abc import Collection, Mapping, Sequence, Sized
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MANY_KEYS = 600
# As arrays, since numpy takes as long to convert a number as to work through a short array.
_MIXER, _FOLD = np.array(0xD6E8FEB86659FD93, np.uint64), np.array(29, np.uint64)
_HIGH, _LOW = np.array(32), np.array(0xFFFFFFFF)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def slices_of(parts: Mapping[str, Sized]) -> dict[str, slice]:
    """Where each part lies when they are laid end to end."""
    slices, start = {}, 0
    for name, part in parts.items():
        slices[name] = slice(start, start := start + len(part))
    return slices


def spread(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges from each start, end to end."""
    shifted = (starts + lengths - np.add.accumulate(lengths)).repeat(lengths)
    shifted += np.arange(len(shifted))
    return shifted


def longest_cover(start: np.ndarray, size: np.ndarray, places: int) -> np.ndarray:
    """For each of so many places, the size of the longest of these ranges that it lies in."""
    longest = np.zeros(places, np.int64)
    np.maximum.at(longest, spread(start, size), size.repeat(size))
    return longest


def search(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """As `searchsorted`. Many keys are looked up in order, which spares the cache."""
    if keys.size < _MANY_KEYS or len(table) < _MANY_KEYS:
        return table.searchsorted(keys)
    flat = keys.ravel()
    order, places = flat.argsort(), np.empty(keys.size, np.int64)
    places[order] = table.searchsorted(flat.take(order))
    return places.reshape(keys.shape)


def find(table: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which keys are in a sorted table, and their places there."""
    if not len(table):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    places = search(table, keys)
    found = (table.take(places, mode="clip") == keys).nonzero()[0]
    return found, places[found]


def pick(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The values at these places; some value where a place is out of range, even if all are."""
    if not len(values):
        return np.zeros(places.shape + values.shape[1:], values.dtype)
    return values.take(places, axis=0, mode="clip")


def member(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each key, whether a sorted table has it."""
    if not len(table):
        return np.zeros(keys.shape, bool)
    return table.take(search(table, keys), mode="clip") == keys


def any_place(places: np.ndarray) -> bool:
    """Whether any is a place, and not the -1 that stands for none. Quicker than `max`."""
    return bool(len(places) and places[places.argmax()] >= 0)


def pair(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """Two numbers as one that sorts by `high` and then by `low`, which gets the lower 32 bits."""
    return high.astype(np.int64, copy=False) << _HIGH | low


def unpair(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return pairs >> _HIGH, pairs & _LOW


def narrowed(counts: np.ndarray) -> np.ndarray:
    """In the smallest type that holds them, for keeping. None may be negative."""
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


def run_starts(values: np.ndarray) -> np.ndarray:
    """True where a value differs from the one before."""
    starts = np.empty(len(values), bool)
    starts[:1] = True
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def distinct(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def group(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order, and each key's place among them."""
    order = keys.argsort()
    ordered = keys[order]
    starts = run_starts(ordered)
    places = np.empty(len(keys), np.int64)
    places[order] = np.add.accumulate(starts, dtype=np.int64) - 1
    return ordered.compress(starts), places


def best_per_row(rows: np.ndarray, scores: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The entries with each row's highest scores, best first, and their ranks.

    No score may be negative. Of equals, the earlier entry wins.
    """
    # The bits of a positive float sort as the float does.
    falling = -scores.astype(np.float32, copy=False).view(np.int32)
    if not np.count_nonzero(rows):
        best = _stable_order(falling)[:limit]
        return best, np.arange(len(best))
    order = _stable_order(falling)
    order = order[_stable_order(rows[order])]
    ranks = np.arange(len(order)) - offsets_of(np.bincount(rows))[rows[order]]
    kept = (ranks < limit).nonzero()[0]
    return order[kept], ranks[kept]


def _stable_order(keys: np.ndarray) -> np.ndarray:
    """A stable `argsort` for keys of 32 bits. Numpy's own is several times slower than `sort`."""
    pairs = pair(keys, np.arange(len(keys)))
    pairs.sort()
    return pairs & _LOW


def largest(scores: np.ndarray, limit: int) -> np.ndarray:
    """The places of the highest positive scores, best first. Of equals, the earlier wins."""
    floor = np.partition(scores, -limit)[-limit] if len(scores) > limit else 0
    places = (scores >= floor if floor > 0 else scores > 0).nonzero()[0]
    return places[(-scores[places]).argsort(kind="stable")[:limit]]


def ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """0 up to `low`, 1 from `high` on, and a straight line in between."""
    return ((values - low) / (high - low)).clip(0, 1)


def scramble(hashes: np.ndarray, bits: int) -> np.ndarray:
    """Well-mixed numbers of so many bits, from 64-bit hashes."""
    mixed = hashes >> _FOLD
    mixed ^= hashes
    mixed *= _MIXER
    mixed >>= 64 - bits
    return mixed.view(np.int64)


class Rows(Struct):
    """A sparse matrix by rows."""

    offsets: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, count: int) -> Rows:
        """From entries that are ordered by row."""
        offsets = rows.searchsorted(np.arange(count + 1))
        return cls(offsets, columns.astype(np.int32), values.astype(np.float32))

    @classmethod
    def of_sets(cls, sets: Sequence[Collection[int]]) -> Rows:
        """With ones as values."""
        columns = np.array([column for row in sets for column in sorted(row)], np.int32)
        lengths = np.array([len(row) for row in sets], np.int64)
        return cls(offsets_of(lengths), columns, np.ones(len(columns), np.float32))

    @classmethod
    def stack(cls, parts: Sequence[Rows]) -> Rows:
        return cls(
            offsets_of(np.concatenate([part.lengths() for part in parts])),
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.values for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    def owners(self) -> np.ndarray:
        """Each entry's row."""
        return np.arange(len(self)).repeat(self.lengths())

    def row(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        span = slice(self.offsets[row], self.offsets[row + 1])
        return self.columns[span], self.values[span]

    def entries(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places of these rows' entries, and how many each row has."""
        starts = self.offsets[rows].astype(np.int64, copy=False)
        lengths = self.offsets[1:][rows] - starts
        return spread(starts, lengths), lengths

    def select(self, rows: np.ndarray) -> Rows:
        places, lengths = self.entries(rows)
        return Rows(offsets_of(lengths), self.columns[places], self.values[places])

    def where(self, kept: np.ndarray) -> Rows:
        """Only some of the entries."""
        places = kept.nonzero()[0]
        return Rows(places.searchsorted(self.offsets), self.columns[places], self.values[places])

    def transposed(self, width: int) -> Rows:
        order = _stable_order(self.columns)
        return Rows.of(self.columns[order], self.owners()[order], self.values[order], width)

    def combine(self, rows: np.ndarray, weights: np.ndarray, width: int) -> np.ndarray:
        """The weighted sum of some rows, as a dense vector."""
        places, lengths = self.entries(rows)
        products = self.values.take(places) * weights.repeat(lengths)
        return np.bincount(self.columns.take(places), products, width).astype(float, copy=False)

    def to_scipy(self, width: int) -> csr_array:
        """A copy, for training."""
        from scipy.sparse import csr_array

        return csr_array((self.values, self.columns, self.offsets), (len(self), width), copy=True)

    def column(self, rows: np.ndarray, column: int) -> np.ndarray:
        """Each of these rows' value in one column."""
        places, lengths = self.entries(rows)
        values = self.values[places] * (self.columns[places] == column)
        return np.bincount(np.arange(len(rows)).repeat(lengths), values, len(rows))

    def pruned(self, limit: int) -> Rows:
        """Only each row's largest values."""
        if self.lengths().max(initial=0) <= limit:
            return self
        owners = self.owners()
        kept = np.sort(best_per_row(owners, self.values, limit)[0])
        return Rows.of(owners[kept], self.columns[kept], self.values[kept], len(self))


def merge_keyed(
    keys: np.ndarray, rows: Rows, more_keys: np.ndarray, more_rows: Rows
) -> tuple[np.ndarray, Rows]:
    """Two tables with a row for each sorted key, as one. A shared key gets both its rows."""
    keys = np.concatenate([keys, more_keys])
    order = keys.argsort(kind="stable")
    both, starts = Rows.stack([rows, more_rows]).select(order), run_starts(keys[order])
    return keys[order][starts], Rows(
        both.offsets[np.append(starts, True)], both.columns, both.values
    )
