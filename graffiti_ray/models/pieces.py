"""Some documents of a collection, on their way from where they lie to the part that learns them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import offsets_of, spread
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.suggestion import Example
from graffiti_ray.text.tokenizer import document_words

PIECE_DOCUMENTS = 10_000  # at most, in one task
MOST_UNTAGGED = 20_000  # in one part: enough to tell common words from rare ones


def renumber(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct IDs in order, and each ID's place among them. Linear, unlike sorting."""
    used = np.zeros(int(ids.max(initial=0)) + 1, bool)
    used[ids] = True
    return used.nonzero()[0], (np.cumsum(used, dtype=np.int32) - 1)[ids]


class Piece(Struct):
    """Documents in any order, with their words numbered for this piece alone."""

    words: list[str]
    word_ids: np.ndarray  # every document's words, end to end
    lengths: np.ndarray  # of each document, in words
    keys: list[str]
    hashes: np.ndarray  # of the keys
    dates: list[str]  # empty where there is none
    tags: list[Sequence[str]]
    rejected: list[Sequence[str]]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Piece:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        texts = (document_words(example.title, example.text, example.url) for example in examples)
        rows = [np.fromiter(map(numbers.__getitem__, words), np.int32) for words in texts]
        word_ids = np.concatenate([np.zeros(0, np.int32), *rows])
        lengths = np.fromiter(map(len, rows), np.int64)
        return cls.from_words(list(numbers), word_ids, lengths, examples)

    @classmethod
    def from_words(
        cls,
        words: list[str],
        word_ids: np.ndarray,
        lengths: np.ndarray,
        examples: Sequence[Example],
    ) -> Piece:
        """For examples that were tokenised earlier. Their own text is not read."""
        keys = [example.key for example in examples]
        return cls(
            words,
            word_ids,
            lengths,
            keys,
            key_hashes(keys),
            [example.date or "" for example in examples],
            [example.tags for example in examples],
            [example.rejected for example in examples],
        )

    @classmethod
    def join(cls, pieces: Sequence[Piece]) -> Piece:
        """With its words sorted, so that how the documents were dealt to pieces does not show."""
        words = sorted(set().union(*(piece.words for piece in pieces)))
        number = dict(zip(words, count())).__getitem__
        renumbered = (np.fromiter(map(number, p.words), np.int32)[p.word_ids] for p in pieces)
        return cls(
            words,
            np.concatenate(list(renumbered)),
            np.concatenate([piece.lengths for piece in pieces]),
            [key for piece in pieces for key in piece.keys],
            np.concatenate([piece.hashes for piece in pieces]),
            [date for piece in pieces for date in piece.dates],
            [tags for piece in pieces for tags in piece.tags],
            [tags for piece in pieces for tags in piece.rejected],
        )

    def __len__(self) -> int:
        return len(self.keys)

    def select(self, rows: np.ndarray, most_words: int | None = None) -> Piece:
        """These documents, or only the start of each. The words keep their order."""
        lengths = self.lengths[rows].clip(max=most_words)
        used, word_ids = renumber(self.word_ids[spread(offsets_of(self.lengths)[rows], lengths)])
        chosen = rows.tolist()
        return Piece(
            [self.words[word] for word in used.tolist()],
            word_ids,
            lengths,
            [self.keys[row] for row in chosen],
            self.hashes[rows],
            [self.dates[row] for row in chosen],
            [self.tags[row] for row in chosen],
            [self.rejected[row] for row in chosen],
        )
