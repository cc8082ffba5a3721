"""What one part of a collection is trained on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from graffiti_ray.arrays import offsets_of
from graffiti_ray.document import fold_tag
from graffiti_ray.models.pieces import Piece


class TagRules(Struct):
    """What the user has said of tags, apart from any document."""

    uris: Mapping[str, str] | None = None  # a controlled vocabulary: each label's URI
    banned: Sequence[str] = ()  # ignored or merged away: never proposed as new
    aliases: Mapping[str, Sequence[str]] = {}  # a tag's other names


def spell_tags(uses: Mapping[str, int], rules: TagRules, most: int = 0) -> dict[str, str]:
    """The tags to learn, by folded form and in its order: each one's label or commonest spelling.

    `uses` counts the documents with each spelling. `most` keeps only so many of the commonest.
    """
    spellings: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for tag in sorted(uses, key=lambda tag: (-uses[tag], tag)):
        spellings.setdefault(fold_tag(tag), tag)
        totals[fold_tag(tag)] += uses[tag]
    if rules.uris is not None:
        spellings = {fold_tag(label): label for label in rules.uris}
    kept = sorted(spellings, key=lambda folded: (-totals[folded], folded))[: most or None]
    return {folded: spellings[folded] for folded in sorted(kept)}


@dataclass
class Corpus:
    """Documents as word numbers, with their tags. Nothing in it depends on arrival order.

    Documents run from oldest to newest. Untagged ones are included, with no tags.
    """

    words: list[str]  # the tokenizer's words that occur in these documents, sorted
    word_ids: NDArray[np.int32]  # every document's words, end to end
    word_offsets: NDArray[np.int64]  # documents + 1
    tags: list[str]  # the commonest spellings, sorted by their folded form
    tag_ids: NDArray[np.int32]  # every document's tags, end to end, ascending within one
    tag_offsets: NDArray[np.int64]  # documents + 1
    rejected: dict[int, list[str]]  # by document: folded tags, which need not be in `tags`
    dated: bool  # so that the order is that of time
    keys: list[str]  # each document's identity
    # With a vocabulary: one URI per tag, some tags may be unused, and no new tag is proposed.
    uris: list[str] | None
    banned_tags: list[str]  # ignored or merged away: never proposed as new
    aliases: Mapping[str, Sequence[str]]  # a tag's other names

    @classmethod
    def join(cls, pieces: Sequence[Piece], rules: TagRules, spellings: Mapping[str, str]) -> Corpus:
        """`spellings` are the whole collection's, of which these pieces may be only a part."""
        whole = Piece.join(pieces)
        whole = whole.select(_order_in_time(whole))
        uses = Counter(chain.from_iterable(whole.tags))
        known = set(map(fold_tag, uses)) & spellings.keys() if rules.uris is None else spellings
        numbers = {folded: number for number, folded in enumerate(sorted(known))}
        tags = [spellings[folded] for folded in numbers]
        labels = [
            sorted({numbers[tag] for tag in map(fold_tag, row) if tag in numbers})
            for row in whole.tags
        ]
        dates = [date[:10] for date, row in zip(whole.dates, labels, strict=True) if date and row]
        mostly_dated = 2 * len(dates) > sum(map(bool, labels))
        return cls(
            words=whole.words,
            word_ids=whole.word_ids,
            word_offsets=offsets_of(whole.lengths),
            tags=tags,
            tag_ids=np.fromiter(chain.from_iterable(labels), np.int32),
            tag_offsets=offsets_of(np.fromiter(map(len, labels), np.int64)),
            rejected={
                row: sorted(set(map(fold_tag, rejected)))
                for row, rejected in enumerate(whole.rejected)
                if rejected
            },
            dated=mostly_dated and dates[len(dates) // 2] < dates[-1],
            keys=whole.keys,
            uris=None if rules.uris is None else [rules.uris[tag] for tag in tags],
            banned_tags=sorted(rules.banned),
            aliases=rules.aliases,
        )


def _order_in_time(piece: Piece) -> np.ndarray:
    """By date, then by the key's hash: the place in a source depends on how it was cut in files.

    A missing date says nothing about age, so the undated are spread evenly among the dated.
    """
    by_hash = piece.hashes.argsort(kind="stable").tolist()
    dated = sorted((row for row in by_hash if piece.dates[row]), key=piece.dates.__getitem__)
    undated = [row for row in by_hash if not piece.dates[row]]
    places = [(np.arange(len(rows)) + 0.5) / max(len(rows), 1) for rows in (undated, dated)]
    return np.array(undated + dated, np.int64)[np.concatenate(places).argsort(kind="stable")]
