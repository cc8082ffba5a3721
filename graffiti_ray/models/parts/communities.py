"""Finding the communities of a collection: groups that tag with vocabularies of their own.

Language, site, dates and the graph of tags only propose groups. Two groups stay apart if each
has many tags that the other does not use, so one person's bookmarks stay whole.
"""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from graffiti_ray.arrays import Rows, group, offsets_of
from graffiti_ray.models.parts.features import HOST, TAG, WORD, Features
from graffiti_ray.text.language import document_languages

_OWN_SHARE = 0.3  # of a group's tags must be foreign to another group, and the other way round
_FOREIGN_RATE = 0.03  # a tag is foreign to a group that uses it this much less often,
_FOREIGN_USES = 0.15  # and has at most this many uses of it for each of the other's
_LEAST_USES = 3
_MOST_SITES = 100
_NO_SITE, _SMALL_SITES = -1, -2
_MOST_CONFUSED = 0.35  # of a community's texts may look like another's
_WIDEST_CUT = 0.12  # of the smaller side's tag uses, for the graph of tags alone to part a group
_MOST_CONFUSED_BY_CUT = 0.08
_POWER_ROUNDS = 60

Confusion = Callable[[np.ndarray], np.ndarray]  # from each document's class


def find_communities(
    features: Features, dated: np.ndarray, least: int, confusion: Confusion
) -> np.ndarray:
    """Each document's community, or -1 if it was in no proposed group of `least` documents."""
    owners, names = features.entries(TAG)
    tags, columns = group(names)
    labels = Rows.of(owners, columns, np.ones(len(owners)), len(dated))
    cells = _cells(features, dated, least)
    groups = [side for rows in cells for side in _cut_by_tags(labels, rows, least, confusion)]
    uses = [np.bincount(labels.select(rows).columns, minlength=len(tags)) for rows in groups]
    homes = _merge_by_vocabulary(uses)
    # A text with no URL must still find its community.
    while (communities := _classes(groups, group(homes)[1], len(dated))).max() > 0:
        homes = group(homes)[1]
        merged = _merge_the_confused(confusion(communities))[homes]
        if (merged == homes).all():
            break
        homes = merged
    return communities


def _classes(groups: list[np.ndarray], numbers: Iterable[int], documents: int) -> np.ndarray:
    classes = np.full(documents, -1)
    for rows, number in zip(groups, numbers, strict=True):
        classes[rows] = number
    return classes


def _merge_the_confused(confused: np.ndarray) -> np.ndarray:
    """Each community's home: itself, or the one that its texts are most often taken for."""
    np.fill_diagonal(confused, 0)
    homes, errors = np.arange(len(confused)), confused.sum(axis=1)
    for number in np.argsort(-errors, kind="stable")[: np.count_nonzero(errors > _MOST_CONFUSED)]:
        if np.count_nonzero(homes == number) == 1:  # one that has grown is judged again
            homes[number] = homes[confused[number].argmax()]
    return homes


def _merge_by_vocabulary(uses: list[np.ndarray]) -> np.ndarray:
    """Each group's home, from its uses of each tag.

    A group joins only the one that knows its tags best, so a mixed group cannot chain two others.
    """
    homes = np.arange(len(uses))
    merged: dict[int, np.ndarray] = {}

    def settle(number: int, own: np.ndarray) -> None:
        knowing = [
            home for home, other in merged.items() if _foreign_share(own, other) < _OWN_SHARE
        ]
        if knowing:
            home = max(knowing, key=lambda home: _likeness(own, merged[home]))
            merged[home] = merged[home] + own
            homes[homes == number] = home
        else:
            merged[number] = own

    for number in sorted(range(len(uses)), key=lambda number: -uses[number].sum()):
        settle(number, uses[number])
    for number in reversed(list(merged)):  # the one that knows its tags may have come after it
        settle(number, merged.pop(number))
    return homes


def _foreign_share(own: np.ndarray, other: np.ndarray) -> float:
    """The share of one group's established tags that the other hardly has.

    A tag weighs as the root of its uses, so that no single one decides.
    """
    tags = np.flatnonzero(own >= min(_LEAST_USES, own.max()))
    most = min(_FOREIGN_RATE * other.sum() / own.sum(), _FOREIGN_USES)
    return float(np.average(other[tags] < most * own[tags], weights=np.sqrt(own[tags])))


def _likeness(own: np.ndarray, other: np.ndarray) -> float:
    """The Bhattacharyya coefficient of two groups' uses of tags."""
    return float(np.sqrt(own / own.sum() * other / other.sum()).sum())


def _cells(features: Features, dated: np.ndarray, least: int) -> list[np.ndarray]:
    """The documents that share a language, a large site or none, and having a date or not."""
    languages = document_languages(features.names, *features.entries(WORD), len(dated))
    owners, names = features.entries(HOST)
    hosts = np.full(len(dated), _NO_SITE)
    hosts[owners] = names
    cells = list(zip(languages, dated.tolist(), hosts.tolist(), strict=True))
    large = {cell for cell, size in Counter(cells).most_common(_MOST_SITES) if size >= least}
    cells = [cell if cell in large else (*cell[:2], _SMALL_SITES) for cell in cells]
    members: dict[tuple, list[int]] = {}
    for row, cell in enumerate(cells):
        members.setdefault(cell, []).append(row)
    return [np.array(rows) for rows in members.values() if len(rows) >= least]


def _cut_by_tags(
    labels: Rows, rows: np.ndarray, least: int, confusion: Confusion
) -> list[np.ndarray]:
    """Cut a group in two for as long as the sides share few tags and their texts differ."""
    margin = max(4 * least, len(rows) // 50)  # a few documents share few tags by chance
    if len(rows) < 2 * margin:
        return [rows]
    order = rows[_spectral_order(labels.select(rows))]
    widths = _cut_widths(labels.select(order))[margin : len(rows) - margin + 1]
    sides = [np.sort(side) for side in np.split(order, [margin + widths.argmin()])]
    if widths.min() > _WIDEST_CUT:
        return [rows]
    if (
        1 - confusion(_classes(sides, (0, 1), len(labels))).diagonal().mean()
        > _MOST_CONFUSED_BY_CUT
    ):
        return [rows]
    return [part for side in sides for part in _cut_by_tags(labels, side, least, confusion)]


def _spectral_order(labels: Rows) -> np.ndarray:
    """Documents that share tags end up side by side: the graph's second eigenvector."""
    owners, tags = labels.owners(), labels.columns
    lengths, uses = labels.lengths(), np.bincount(tags)
    values = np.random.default_rng(0).standard_normal(len(labels))
    for _ in range(_POWER_ROUNDS):
        # The added use damps rare tags, whose few documents would otherwise be the first cut.
        of_tags = np.bincount(tags, values[owners]) / (uses + 1)
        values = np.bincount(owners, of_tags[tags], len(labels)) / lengths
        values -= np.average(values, weights=lengths)
        values /= np.abs(values).max() + 1e-30
    return values.argsort(kind="stable")


def _cut_widths(labels: Rows) -> np.ndarray:
    """For a cut before each row: the uses on their tag's minority side, by the smaller side's."""
    order = labels.columns.argsort(kind="stable")
    tags, uses = labels.columns[order], np.bincount(labels.columns)
    passed = np.arange(len(tags)) - offsets_of(uses)[tags]
    steps = np.sign(uses[tags] - 1 - 2 * passed)
    cut = offsets_of(np.bincount(labels.owners()[order], steps, len(labels)).astype(np.int64))
    shared = offsets_of(np.bincount(labels.owners()[order], uses[tags] > 1).astype(np.int64))
    return (cut + 1) / np.maximum(np.minimum(shared, shared[-1] - shared), 1)
