"""What tells the parts apart: a document's first words, its site and its tags.

Nothing here depends on a language, which is known only once the part is.
"""

from collections import defaultdict
from itertools import count

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, distinct, find, offsets_of, pair, unpair
from graffiti_ray.document import fold_tag
from graffiti_ray.models.pieces import Piece
from graffiti_ray.text.lexicon import fold_word, hash_texts
from graffiti_ray.text.tokenizer import FIELD, SITE

WORDS_READ = 200
WORD, HOST, TAG = range(3)  # the kinds of feature
# A rare feature counts as its stand-in: a word as its ending, which shows its language.
_ENDING, _TAG = "\x04", "\x05"
OTHER_HOST = SITE


class Features(Struct):
    names: list[str]
    kinds: np.ndarray  # of each name
    documents: Rows  # documents by names, each at most once

    @classmethod
    def of(cls, piece: Piece) -> Features:
        piece = piece.select(np.arange(len(piece)), WORDS_READ)
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        folded = np.array([numbers[fold_word(word)] for word in piece.words], np.int64)
        names = folded[piece.word_ids]
        owners, starts = np.arange(len(piece)).repeat(piece.lengths), offsets_of(piece.lengths)
        # Of the URL, which runs up to the first mark, only the host counts: its first word.
        is_mark = names == numbers[FIELD]
        marks = offsets_of(is_mark)
        kept = marks[1:] > marks[starts[owners]]
        kept[starts[:-1]] = True
        kept &= ~is_mark
        tagged = [
            (row, numbers[_TAG + tag])
            for row, tags in enumerate(piece.tags)
            for tag in sorted(map(fold_tag, tags))
        ]
        of_tags = pair(*np.array(tagged, np.int64).reshape(-1, 2).T)
        pairs = distinct(np.append(pair(owners[kept], names[kept]), of_tags))
        kinds = np.array([{SITE: HOST, _TAG: TAG}.get(name[0], WORD) for name in numbers], np.int8)
        rows = Rows.of(*unpair(pairs), np.ones(len(pairs)), len(piece))
        return cls(list(numbers), kinds, rows)

    def entries(self, kind: int) -> tuple[np.ndarray, np.ndarray]:
        """The document and the name of each feature of one kind."""
        chosen = self.documents.where(self.kinds[self.documents.columns] == kind)
        return chosen.owners(), chosen.columns

    def hashes(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the names, and of their stand-ins."""
        return hash_texts(self.names), hash_texts(list(map(_stand_in, self.names)))

    def places(self, table: np.ndarray) -> np.ndarray:
        """Each name's place in a sorted table of hashes, or else its stand-in's, or else -1."""
        places = np.full(len(self.names), -1)
        for hashes in reversed(self.hashes()):
            found, at = find(table, hashes)
            places[found] = at
        return places


def _stand_in(name: str) -> str:
    if name[0] in (SITE, _TAG):
        return name[0]
    return _ENDING + (name[-3:] if name[-1] < "\u0800" else name[-1])
